#include "hotspot/code.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "hotspot/blobs.h"
#include "hotspot/heap.h"

#define INLINE_DEPTH_MAX 256
#define SEGMENT_HOPS_MAX 65536
#define MONITORS_MAX 64

static const struct code_heap *heap_holding(const struct vm *vm, uint64_t pc)
{
	FOREACH (heap, vm->code_heaps)
		if (pc >= heap->start && pc < heap->end)
			return heap;
	return NULL;
}

bool code_cache_holds(const struct vm *vm, uint64_t pc)
{
	return heap_holding(vm, pc);
}

/* Each segment's byte in the map says how far to step back towards the start of its block. */
static uint64_t find_blob(struct vm *vm, uint64_t pc)
{
	const uint8_t unused = 0xff;
	const struct code_heap *heap = heap_holding(vm, pc);
	uint64_t segment = heap ? (pc - heap->start) >> heap->segment_shift : 0;
	for (int hops = 0; heap && hops < SEGMENT_HOPS_MAX; hops++) {
		uint8_t back;
		if (memory_read(vm->stable, heap->segment_map + segment, &back, 1) < 0 || back == unused ||
		    back > segment)
			break;
		if (back == 0)
			return heap->start + (segment << heap->segment_shift) + vm_entry(vm, "HeapBlock");
		segment -= back;
	}
	return 0;
}

static void keep_frames(struct vm *vm, struct java_code *code, const struct frame **frames, size_t count)
{
	code->frames.items = arena_copy(&vm->arena, frames, count, sizeof(*frames));
	code->frames.count = count;
}

static bool describe_running_method(struct vm *vm, struct java_code *code, uint64_t pc)
{
	/* The stubs at a method's end are reached in ways that its instructions do not show. */
	code->routine.end = code->blob + vm_int(vm, code->blob, "nmethod::_stub_offset");
	code->routine.frame_size = code->frame_size;
	/* The methods that link a method handle have no frame, and end in a jump. */
	code->routine.dispatches = code->frame_size == 0;

	/* Until its frame is built, a method may yet find that the call was meant for another class. The
	 * offset's low half will do: it is a short in newer versions, and -1 for "never". */
	int16_t built_at = (int16_t)vm_short(vm, code->blob, "CodeBlob::_frame_complete_offset");
	if (code->routine.dispatches || (built_at > 0 && pc < code->routine.start + built_at))
		code->kind = CODE_STUB;
	return pc < code->routine.end;
}

static bool describe_compiled(struct vm *vm, struct java_code *code, uint64_t pc, bool approximate)
{
	uint64_t method = vm_pointer(vm, code->blob, "nmethod::_method|CompiledMethod::_method");
	bool native = method_is_native(vm, method);
	code->method = method;
	code->deoptimised = !native && blob_is_deoptimisation_handler(vm, code->blob, pc);
	if (code->deoptimised)
		return true;
	if (approximate && !describe_running_method(vm, code, pc))
		return false;
	if (code->kind == CODE_STUB)
		return true;

	const char *scope_field = "PcDesc::_scope_decode_offset";
	uint64_t entry = native ? 0 : blob_find_entry(vm, code->blob, pc, false);
	uint64_t record = code->scope = blob_record(vm, code->blob, entry, scope_field);
	code->unallocated = blob_record(vm, code->blob, entry, "PcDesc::_obj_decode_offset");
	if (!record && !native && !approximate)
		return false;
	if (!record && !native)
		record = blob_record(vm, code->blob, blob_find_entry(vm, code->blob, pc, true), scope_field);

	const struct frame *frames[INLINE_DEPTH_MAX];
	size_t count = 0;
	struct scope scope = {.caller = record, .method = method, .bci = BCI_UNKNOWN};
	for (int depth = 0; scope.caller; depth++) {
		scope = blob_read_scope(vm, code->blob, scope.caller);
		if (depth + 1 >= INLINE_DEPTH_MAX)
			return false;
		/* A nearby record's inlined calls may not be those at this address, so they are left out. */
		if (!scope.caller || !code->scope)
			continue;
		struct frame *inlined = method_frame(vm, scope.method, scope.bci);
		if (!inlined)
			return false;
		inlined->inlined = true;
		frames[count++] = inlined;
	}
	frames[count] = scope.method == method ? method_frame(vm, method, scope.bci) : NULL;
	keep_frames(vm, code, frames, count + 1);
	return frames[count];
}

static enum java_code_kind stub_kind(const struct vm *vm, const char *name, uint64_t pc, bool approximate)
{
	if (pc == vm->call_stub_return)
		return CODE_ENTRY;
	if (approximate)
		return CODE_STUB;
	if (starts_with_any(name, STRINGS("upcall_stub", "UpcallStub")))
		return CODE_UPCALL;
	return starts_with(name, "StubRoutines") && contains(name, "continuation") ? CODE_RETURN_BARRIER
	                                                                           : CODE_STUB;
}

/* In these stubs the slot for the return address is at times empty, or holds that of an earlier call. */
static bool moves_return_address(const char *name)
{
	return contains_any(name,
	                    STRINGS("xception", "rethrow", "adapters", "SafepointBlob", "continuation"));
}

static bool describe_blob(struct vm *vm, struct java_code *code, uint64_t pc, bool approximate)
{
	char name[64];
	code->blob = vm->lost[LOSS_FRAMES] ? 0 : find_blob(vm, pc);
	if (!code->blob ||
	    memory_string(vm->stable, vm_pointer(vm, code->blob, "CodeBlob::_name"), name, sizeof(name)) <= 0)
		return false;

	code->frame_size = INT64_C(8) * vm_int(vm, code->blob, "CodeBlob::_frame_size");
	code->routine.start = blob_code_start(vm, code->blob);
	code->is_method = equals_any(name, STRINGS("nmethod", "native nmethod"));
	if (code->is_method) {
		code->kind = CODE_COMPILED;
		return !vm->lost[LOSS_COMPILED_FRAMES] && describe_compiled(vm, code, pc, approximate);
	}

	code->kind = stub_kind(vm, name, pc, approximate);
	code->rebuilds_frames = starts_with_any(name, STRINGS("DeoptimizationBlob", "UncommonTrapBlob"));
	code->routine.end = code->blob + vm_int(vm, code->blob, "CodeBlob::_size");
	code->routine.dispatches = starts_with(name, "vtable chunks");
	if (approximate)
		return !code->rebuilds_frames && !moves_return_address(name);
	return code->kind != CODE_STUB || code->frame_size > 0;
}

static const struct java_code *remember(struct vm *vm, uint64_t key, const struct java_code *code)
{
	struct java_code *kept = arena_copy(&vm->arena, code, 1, sizeof(*code));
	map_put(&vm->code_by_address, key, kept);
	return kept;
}

const struct java_code *code_at(struct vm *vm, uint64_t pc, bool approximate)
{
	uint64_t key = pc | (uint64_t)approximate << 63;
	const struct java_code *known = map_get(&vm->code_by_address, key);
	if (known)
		return known;
	struct java_code code = {0};
	if (describe_blob(vm, &code, pc, approximate))
		return remember(vm, key, &code);
	if (!code.blob)
		log_debug("0x%" PRIx64 ": the JVM's code cache has nothing there", pc);
	else if (code.is_method)
		log_debug("0x%" PRIx64 ": the compiled method's records do not describe this place", pc);
	else
		log_debug("0x%" PRIx64 ": it is in a stub whose frame cannot be told", pc);
	return NULL;
}

const struct java_code *code_interpreted(struct vm *vm, uint64_t method, uint64_t bytecode_pointer)
{
	/* A native method has no bytecodes to tell it by, so the method is part of the key. */
	uint64_t key = (bytecode_pointer ^ method * 0x9e3779b97f4a7c15) | UINT64_C(1) << 62;
	const struct java_code *known = map_get(&vm->code_by_address, key);
	if (known)
		return known;

	int bci = method_bci(vm, method, bytecode_pointer);
	const struct frame *frame =
		bci != BCI_UNKNOWN || method_is_native(vm, method) ? method_frame(vm, method, bci) : NULL;
	if (!frame) {
		log_debug("0x%" PRIx64
		          ": an interpreted frame names it, but it is no method with that bytecode",
		          method);
		return NULL;
	}
	struct java_code code = {.kind = CODE_INTERPRETED, .method = method, .bci = bci};
	keep_frames(vm, &code, &frame, 1);
	return remember(vm, key, &code);
}

/* A scope's monitors: a count, then for each the lock's place, its object's kind of value and place, and a
 * byte for "eliminated". Fixed: a place is a type (4 bits), "in a register" (1), and a 4-byte stack slot. */
static bool scope_has_locked(struct vm *vm, uint64_t monitors, uint64_t sp, uint64_t object)
{
	const uint32_t value_is_place = 0, in_register = 1 << 4;
	struct vm_stream stream = vm_stream_at(vm, monitors);
	uint32_t count = vm_stream_next(&stream);
	for (uint32_t i = 0; i < MIN(count, MONITORS_MAX); i++) {
		vm_stream_next(&stream);
		if (vm_stream_next(&stream) != value_is_place)
			return false;
		uint32_t place = vm_stream_next(&stream);
		stream.at++;
		if (!(place & in_register) && heap_slot_holds(vm, sp + UINT64_C(4) * (place >> 5), object))
			return true;
	}
	return false;
}

int code_find_lock(struct vm *vm, const struct java_code *code, uint64_t sp, uint64_t object)
{
	int found = -1;
	struct scope scope = {.caller = code->scope};
	for (size_t index = 0; scope.caller && index < code->frames.count; index++) {
		scope = blob_read_scope(vm, code->blob, scope.caller);
		if (scope.monitors && scope_has_locked(vm, scope.monitors, sp, object))
			found = (int)index;
	}
	return found;
}

static struct scope scope_of_call(struct vm *vm, const struct java_code *code, size_t call)
{
	struct scope scope = {.caller = code->scope};
	for (size_t index = 0; index <= call; index++) {
		if (!scope.caller)
			return (struct scope){0};
		scope = blob_read_scope(vm, code->blob, scope.caller);
	}
	return scope;
}

uint64_t code_method(struct vm *vm, const struct java_code *code, size_t call)
{
	return call + 1 == code->frames.count ? code->method : scope_of_call(vm, code, call).method;
}

uint64_t code_locals_record(struct vm *vm, const struct java_code *code, size_t call)
{
	return scope_of_call(vm, code, call).locals;
}

uint64_t code_constant_slot(struct vm *vm, const struct java_code *code, uint32_t index)
{
	uint64_t table = code->blob + vm_int(vm, code->blob, "nmethod::_oops_offset|CodeBlob::_data_offset");
	return index ? table + 8 * (index - UINT64_C(1)) : 0;
}
