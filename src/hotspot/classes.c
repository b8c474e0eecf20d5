#include "hotspot/classes.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/utf8.h"
#include "model/origin.h"

#define SYMBOL_SIZE 2048
#define ANCESTORS_MAX 256
#define CLASSES_MAX (2 * 1000 * 1000)
/* Both kinds of field list are arrays with their data after a 32-bit length. */
#define ARRAY_DATA 4

/* Fails for what cannot be a name, so that a stray pointer makes up no frame. */
static bool read_symbol(struct vm *vm, uint64_t symbol, char text[static SYMBOL_SIZE])
{
	size_t length = vm_short(vm, symbol, "Symbol::_length");
	if (!length || length >= SYMBOL_SIZE ||
	    memory_read(vm->stable, symbol + vm_entry(vm, "Symbol::_body"), text, length) < 0)
		return false;
	text[length] = '\0';
	return strlen(text) == length;
}

static bool read_constant(struct vm *vm, uint64_t pool, uint32_t index, char text[static SYMBOL_SIZE])
{
	/* JDK 8 tags some entries in their lowest bit. */
	uint64_t symbol =
		memory_u64(vm->stable, pool + vm_entry(vm, "ConstantPool") + UINT64_C(8) * index) & ~1ULL;
	return index && read_symbol(vm, symbol, text);
}

const char *class_name(struct vm *vm, uint64_t klass)
{
	char *name = map_get(&vm->class_names, klass);
	char text[SYMBOL_SIZE];
	if (name || !read_symbol(vm, vm_pointer(vm, klass, "Klass::_name"), text))
		return name;

	name = utf8_repair_string(&vm->report->arena, text);
	for (char *c = name; (c = strchr(c, '/'));)
		*c = '.';
	/* A hidden class, such as a lambda's, is stored as Name+0x... and shown as Name/0x... */
	char *suffix = strstr(name, "+0x");
	if (suffix)
		*suffix = '/';
	map_put(&vm->class_names, klass, name);
	return name;
}

uint64_t class_ancestor(struct vm *vm, uint64_t klass, const char *name)
{
	for (int depth = 0; klass && depth < ANCESTORS_MAX;
	     depth++, klass = vm_pointer(vm, klass, "Klass::_super"))
		if (streq(class_name(vm, klass), name))
			return klass;
	return 0;
}

uint64_t class_subclass(struct vm *vm, uint64_t klass, const char *name)
{
	uint64_t each = klass ? vm_pointer(vm, klass, "Klass::_subklass") : 0;
	for (size_t i = 0; each && i < CLASSES_MAX; i++, each = vm_pointer(vm, each, "Klass::_next_sibling"))
		if (streq(class_name(vm, each), name))
			return each;
	return 0;
}

static uint64_t search_boot_classes(struct vm *vm, const char *name)
{
	uint64_t object =
		vm_pointer(vm, 0, "vmClasses::_klasses[static_cast<int>(vmClassID::Object_klass_knum)]");
	uint64_t klass = vm_pointer(vm, vm_pointer(vm, object, "Klass::_class_loader_data"),
	                            "ClassLoaderData::_klasses");
	size_t length = strlen(name);
	for (size_t i = 0; klass && i < CLASSES_MAX; i++, klass = vm_pointer(vm, klass, "Klass::_next_link"))
		if (vm_short(vm, vm_pointer(vm, klass, "Klass::_name"), "Symbol::_length") == length &&
		    streq(class_name(vm, klass), name))
			return klass;
	return 0;
}

uint64_t class_of_jdk(struct vm *vm, const char *name)
{
	uint64_t *klass;
	if (!MAP_RECALL(&vm->jdk_classes, hash_string(HASH_START, name), klass))
		*klass = search_boot_classes(vm, name);
	return *klass;
}

/* A field that the JVM adds is named by one of the JVM's own symbols. */
static bool vm_symbol_is(struct vm *vm, uint32_t index, const char *wanted)
{
	char text[SYMBOL_SIZE];
	return read_symbol(vm, vm_pointer(vm, UINT64_C(8) * index, "Symbol::_vm_symbols[0]"), text) &&
	       streq(text, wanted);
}

static bool constant_is(struct vm *vm, uint64_t klass, uint32_t index, const char *wanted)
{
	char text[SYMBOL_SIZE];
	return read_constant(vm, vm_pointer(vm, klass, "InstanceKlass::_constants"), index, text) &&
	       streq(text, wanted);
}

static uint32_t offset_in_field_array(struct vm *vm, uint64_t klass, const char *field)
{
	struct {
		uint16_t access, name, signature, initial_value, low, high;
	} entry;
	uint64_t at = vm_pointer(vm, klass, "InstanceKlass::_fields") + ARRAY_DATA;
	for (int left = vm_short(vm, klass, "InstanceKlass::_java_fields_count"); left > 0;
	     left--, at += sizeof(entry))
		if (memory_read(vm->stable, at, &entry, sizeof(entry)) >= 0 &&
		    constant_is(vm, klass, entry.name, field))
			return ((uint32_t)entry.high << 16 | entry.low) >> 2;
	return 0;
}

static uint32_t offset_in_field_stream(struct vm *vm, uint64_t klass, const char *field)
{
	/* Each of these flags adds a number: an initial value, a generic signature, a contention group. */
	const uint32_t optional = 1 << 0 | 1 << 2 | 1 << 4;
	struct vm_stream stream =
		vm_stream_at(vm, vm_pointer(vm, klass, "InstanceKlass::_fieldinfo_stream") + ARRAY_DATA);
	uint16_t declared = vm_stream_next(&stream), injected = vm_stream_next(&stream);

	enum {
		NAME,
		SIGNATURE,
		OFFSET,
		ACCESS,
		FLAGS,
		NUMBERS
	};
	for (int index = 0; index < declared + injected && !stream.failed; index++) {
		uint32_t entry[NUMBERS];
		for (int i = 0; i < NUMBERS; i++)
			entry[i] = vm_stream_next(&stream);
		if (index < declared ? constant_is(vm, klass, entry[NAME], field)
		                     : vm_symbol_is(vm, entry[NAME], field))
			return entry[OFFSET];
		for (int extra = __builtin_popcount(entry[FLAGS] & optional); extra > 0; extra--)
			vm_stream_next(&stream);
	}
	return 0;
}

uint32_t class_field_offset(struct vm *vm, uint64_t klass, const char *field)
{
	return vm_has(vm, "InstanceKlass::_fieldinfo_stream") ? offset_in_field_stream(vm, klass, field)
	                                                      : offset_in_field_array(vm, klass, field);
}

void classes_being_initialised(struct vm *vm, uint64_t any_class, struct address_vector *classes)
{
	uint64_t subclass = vm_entry(vm, "Klass::_subklass"), sibling = vm_entry(vm, "Klass::_next_sibling");
	uint64_t layout = vm_entry(vm, "Klass::_layout_helper"),
		 state = vm_entry(vm, "InstanceKlass::_init_state");
	uint64_t initialising = vm_entry(vm, "InstanceKlass::being_initialized");

	_cleanup_(vector_done) struct address_vector pending = {0};
	VECTOR_ADD(&pending, class_ancestor(vm, any_class, "java.lang.Object"));
	for (size_t visited = 0; pending.count && visited < CLASSES_MAX; visited++) {
		uint64_t klass = pending.items[--pending.count];
		if (!klass)
			continue;
		bool is_array = memory_i32(vm->recent, klass + layout) <= 0;
		if (!is_array && memory_u8(vm->recent, klass + state) == initialising)
			VECTOR_ADD(classes, klass);
		VECTOR_ADD(&pending, memory_u64(vm->recent, klass + sibling));
		VECTOR_ADD(&pending, memory_u64(vm->recent, klass + subclass));
	}
}

bool method_is_native(struct vm *vm, uint64_t method)
{
	const uint16_t native = 0x100;
	return vm_short(vm, method, "Method::_access_flags") & native;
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
	uint64_t pool = vm_pointer(vm, body, "ConstMethod::_constants");
	uint64_t klass = vm_pointer(vm, pool, "ConstantPool::_pool_holder");
	const char *holder = class_name(vm, klass);
	char text[SYMBOL_SIZE];
	if (!holder || !read_constant(vm, pool, vm_short(vm, body, "ConstMethod::_name_index"), text))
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
	if (read_constant(vm, pool, file, text))
		frame->file = utf8_repair_string(arena, text);
	return frame;
}
