#include "hotspot/fields.h"

#include "base/hash.h"
#include "base/text.h"
#include "hotspot/heap.h"

#define ANCESTORS_MAX 64
#define FIELDS_MAX 1024
#define ACCESS_STATIC 0x8
/* Both kinds of field list are arrays with their data after a 32-bit length. */
#define ARRAY_DATA 4

struct declared_field {
	uint32_t access, signature, offset;
};
VECTOR_TYPE(declared_fields, struct declared_field);

static uint64_t superclass(struct vm *vm, uint64_t klass)
{
	return vm_pointer(vm, klass, "Klass::_super");
}

static void list_field_array(struct vm *vm, uint64_t klass, struct declared_fields *fields)
{
	struct {
		uint16_t access, name, signature, initial_value, low, high;
	} entry;
	uint64_t at = vm_pointer(vm, klass, "InstanceKlass::_fields") + ARRAY_DATA;
	size_t count = MIN(vm_short(vm, klass, "InstanceKlass::_java_fields_count"), FIELDS_MAX);
	for (; count-- && memory_read(vm->stable, at, &entry, sizeof(entry)) >= 0; at += sizeof(entry))
		VECTOR_ADD(fields, (struct declared_field){entry.access, entry.signature,
		                                           ((uint32_t)entry.high << 16 | entry.low) >> 2});
}

static void list_field_stream(struct vm *vm, uint64_t klass, struct declared_fields *fields)
{
	/* Each of these flags adds a number: an initial value, a generic signature, a contention group. */
	const uint32_t optional = 1 << 0 | 1 << 2 | 1 << 4;
	struct vm_stream stream =
		vm_stream_at(vm, vm_pointer(vm, klass, "InstanceKlass::_fieldinfo_stream") + ARRAY_DATA);
	uint32_t count = vm_stream_next(&stream);
	vm_stream_next(&stream); /* injected fields, which come last */

	for (count = MIN(count, FIELDS_MAX); count > 0 && !stream.failed; count--) {
		struct declared_field field;
		vm_stream_next(&stream); /* its name */
		field.signature = vm_stream_next(&stream);
		field.offset = vm_stream_next(&stream);
		field.access = vm_stream_next(&stream);
		for (int extra = __builtin_popcount(vm_stream_next(&stream) & optional); extra > 0; extra--)
			vm_stream_next(&stream);
		VECTOR_ADD(fields, field);
	}
}

/* Cut to fit, and empty if it cannot be read. */
static void read_signature(struct vm *vm, uint64_t klass, uint32_t index, char *text, size_t size)
{
	uint64_t constants =
		vm_pointer(vm, klass, "InstanceKlass::_constants") + vm_entry(vm, "ConstantPool");
	/* JDK 8 tags some entries in their lowest bit. */
	uint64_t symbol = memory_u64(vm->stable, constants + UINT64_C(8) * index) & ~1ULL;
	size_t length = MIN(vm_short(vm, symbol, "Symbol::_length"), size - 1);
	if (memory_read(vm->stable, symbol + vm_entry(vm, "Symbol::_body"), text, length) < 0)
		length = 0;
	text[length] = '\0';
}

static bool is_task_type(const char *signature)
{
	return equals_any(signature, STRINGS("Ljava/lang/Runnable;", "Ljava/util/concurrent/Callable;",
	                                     "Ljava/util/concurrent/RunnableFuture;",
	                                     "Ljava/util/concurrent/RunnableScheduledFuture;"));
}

static bool has_instance_fields(struct vm *vm, uint64_t klass)
{
	const char *name = class_name(vm, klass);
	return name && name[0] != '[';
}

struct reference_fields class_reference_fields(struct vm *vm, uint64_t klass, struct arena *arena)
{
	_cleanup_(vector_done) VECTOR(struct reference_field) references = {0};
	for (int depth = 0; depth < ANCESTORS_MAX && has_instance_fields(vm, klass); depth++) {
		_cleanup_(vector_done) struct declared_fields fields = {0};
		if (vm_has(vm, "InstanceKlass::_fieldinfo_stream"))
			list_field_stream(vm, klass, &fields);
		else
			list_field_array(vm, klass, &fields);

		FOREACH (field, fields) {
			char signature[64];
			if (field->access & ACCESS_STATIC)
				continue;
			read_signature(vm, klass, field->signature, signature, sizeof(signature));
			if (starts_with_any(signature, STRINGS("L", "[L")))
				VECTOR_ADD(&references,
				           (struct reference_field){field->offset, is_task_type(signature)});
		}
		klass = superclass(vm, klass);
	}
	struct reference_fields kept;
	ARENA_KEEP(arena, kept, references);
	return kept;
}

static uint32_t inherited_field_offset(struct vm *vm, uint64_t klass, const char *field)
{
	for (int depth = 0; depth < ANCESTORS_MAX && has_instance_fields(vm, klass); depth++) {
		uint32_t offset = class_field_offset(vm, klass, field);
		if (offset)
			return offset;
		klass = superclass(vm, klass);
	}
	return 0;
}

uint64_t object_any_field(struct vm *vm, uint64_t object, const char *field)
{
	uint64_t klass = object_class(vm, object);
	if (!klass)
		return 0;
	/* No class is named "*", so this is none of object_field's keys. */
	uint64_t key = hash_string(hash_string(hash_number(HASH_START, klass), "*"), field);
	uint32_t *offset;
	if (!MAP_RECALL(&vm->field_offsets, key, offset))
		*offset = inherited_field_offset(vm, klass, field);
	return *offset ? object + *offset : 0;
}

uint64_t class_ancestor_ending(struct vm *vm, uint64_t klass, const char *suffix)
{
	for (int depth = 0; klass && depth < ANCESTORS_MAX; depth++, klass = superclass(vm, klass))
		if (ends_with(class_name(vm, klass), suffix))
			return klass;
	return 0;
}

uint64_t class_static_field(struct vm *vm, uint64_t klass, const char *field)
{
	uint32_t offset = klass ? class_field_offset(vm, klass, field) : 0;
	uint64_t mirror = offset ? heap_root(vm, klass, "Klass::_java_mirror") : 0;
	return mirror ? mirror + offset : 0;
}

int32_t array_int(struct vm *vm, uint64_t array, size_t index)
{
	uint8_t header_size = vm_int(vm, object_class(vm, array), "Klass::_layout_helper") >> 16;
	return index < array_length(vm, array) ? memory_i32(vm->recent, array + header_size + 4 * index) : 0;
}
