#include "hotspot/methods.h"

#include "base/utf8.h"
#include "hotspot/symbols.h"
#include "model/origin.h"

uint64_t method_class(struct vm *vm, uint64_t method)
{
	return vm_pointer(vm, constants_of_method(vm, method), "ConstantPool::_pool_holder");
}

bool method_is_native(struct vm *vm, uint64_t method)
{
	const uint16_t native = 0x100;
	return vm_short(vm, method, "Method::_access_flags") & native;
}

/* Fixed: it follows the method's record. */
uint64_t method_native_function(struct vm *vm, uint64_t method)
{
	return method_is_native(vm, method) ? memory_u64(vm->stable, method + vm_entry(vm, "Method")) : 0;
}

static uint64_t bytecodes_of(struct vm *vm, uint64_t body)
{
	return body + vm_entry(vm, "ConstMethod");
}

int method_bci(struct vm *vm, uint64_t method, uint64_t bytecode_pointer)
{
	uint64_t body = vm_pointer(vm, method, "Method::_constMethod");
	/* During a full collection, JDK 8 keeps the index in place of the pointer. */
	bool is_index = vm->major == 8 && bytecode_pointer <= UINT16_MAX;
	uint64_t bci = bytecode_pointer - (is_index ? 0 : bytecodes_of(vm, body));
	return bci < vm_short(vm, body, "ConstMethod::_code_size") ? (int)bci : BCI_UNKNOWN;
}

static int line_of(struct vm *vm, uint64_t body, int bci)
{
	const uint16_t has_line_table = 1;
	if (bci == BCI_UNKNOWN ||
	    !(vm_short(vm, body, "ConstMethod::_flags._flags|ConstMethod::_flags") & has_line_table))
		return 0;
	struct vm_stream table =
		vm_stream_at(vm, bytecodes_of(vm, body) + vm_short(vm, body, "ConstMethod::_code_size"));
	/* -1 stands for the method's entry. */
	return vm_stream_find_line(&table, MAX(bci, 0));
}

struct frame *method_frame(struct vm *vm, uint64_t method, int bci)
{
	uint64_t body = vm_pointer(vm, method, "Method::_constMethod");
	uint64_t pool = constants_of_method(vm, method), klass = method_class(vm, method);
	const char *holder = class_name(vm, klass);
	char text[SYMBOL_SIZE];
	if (vm->lost[LOSS_FRAMES] || !holder ||
	    !constant_read(vm, pool, vm_short(vm, body, "ConstMethod::_name_index"), text))
		return NULL;

	struct arena *arena = &vm->report->arena;
	struct frame *frame = ARENA_NEW(arena, struct frame);
	frame->kind = FRAME_JAVA;
	frame->origin = java_origin(holder);
	frame->function = arena_printf(arena, "%s.%s", holder, utf8_repair_string(arena, text));
	frame->native_method = method_is_native(vm, method);
	frame->line = frame->native_method ? 0 : line_of(vm, body, bci);

	uint16_t file = vm_short(vm, pool, "ConstantPool::_source_file_name_index")
	                        ?: vm_short(vm, klass, "InstanceKlass::_source_file_name_index");
	if (constant_read(vm, pool, file, text))
		frame->file = utf8_repair_string(arena, text);
	return frame;
}
