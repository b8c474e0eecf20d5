#include "hotspot/declared-fields.h"

#include "base/text.h"
#include "hotspot/symbols.h"

#define ACCESS_STATIC 0x8
/* Both kinds of field list are arrays with their data after a 32-bit length. */
#define ARRAY_DATA 4

static void list_field_array(struct vm *vm, uint64_t klass, struct declared_fields *fields)
{
	struct {
		uint16_t access, name, signature, initial_value, low, high;
	} entry;
	uint64_t at = vm_pointer(vm, klass, "InstanceKlass::_fields") + ARRAY_DATA;
	size_t count = vm_short(vm, klass, "InstanceKlass::_java_fields_count");
	for (; count-- && memory_read(vm->stable, at, &entry, sizeof(entry)) >= 0; at += sizeof(entry)) {
		uint32_t offset = ((uint32_t)entry.high << 16 | entry.low) >> 2;
		VECTOR_ADD(fields, (struct declared_field){entry.name, entry.signature, offset,
		                                           entry.access & ACCESS_STATIC});
	}
}

/* Each of these flags of a field adds a number to its record. The last two came with value classes. */
static uint32_t flags_with_numbers(const struct vm *vm)
{
	const char *const *names =
		STRINGS("FieldInfo::FieldFlags::_ff_initialized", "FieldInfo::FieldFlags::_ff_generic",
	                "FieldInfo::FieldFlags::_ff_contended", "FieldInfo::FieldFlags::_ff_flat",
	                "FieldInfo::FieldFlags::_ff_null_marker");
	uint32_t flags = 0;
	for (; *names; names++)
		if (vm_entry(vm, *names) < 32)
			flags |= UINT32_C(1) << vm_entry(vm, *names);
	return flags;
}

static void list_field_stream(struct vm *vm, uint64_t klass, struct declared_fields *fields)
{
	uint32_t optional = flags_with_numbers(vm);
	struct vm_stream stream =
		vm_stream_at(vm, vm_pointer(vm, klass, "InstanceKlass::_fieldinfo_stream") + ARRAY_DATA);
	uint16_t declared = vm_stream_next(&stream), injected = vm_stream_next(&stream);

	for (int index = 0; index < declared + injected && !stream.failed; index++) {
		struct declared_field field = {.is_injected = index >= declared};
		field.name = vm_stream_next(&stream);
		field.signature = vm_stream_next(&stream);
		field.offset = vm_stream_next(&stream);
		field.is_static = vm_stream_next(&stream) & ACCESS_STATIC;
		for (int extra = __builtin_popcount(vm_stream_next(&stream) & optional); extra > 0; extra--)
			vm_stream_next(&stream);
		VECTOR_ADD(fields, field);
	}
}

void class_list_fields(struct vm *vm, uint64_t klass, struct declared_fields *fields)
{
	if (!class_has_fields(vm, klass))
		return;
	if (vm_has(vm, "InstanceKlass::_fieldinfo_stream"))
		list_field_stream(vm, klass, fields);
	else
		list_field_array(vm, klass, fields);
}

static bool read_name(struct vm *vm, uint64_t klass, const struct declared_field *field,
                      char text[static SYMBOL_SIZE])
{
	if (field->is_injected)
		return symbol_read(vm, vm_pointer(vm, UINT64_C(8) * field->name, "Symbol::_vm_symbols[0]"),
		                   text);
	return constant_read(vm, constants_of_class(vm, klass), field->name, text);
}

uint32_t class_field_offset(struct vm *vm, uint64_t klass, const char *field)
{
	_cleanup_(vector_done) struct declared_fields fields = {0};
	class_list_fields(vm, klass, &fields);
	char name[SYMBOL_SIZE];
	FOREACH (each, fields)
		if (read_name(vm, klass, each, name) && streq(name, field))
			return each->offset;
	return 0;
}

uint64_t class_declaring(struct vm *vm, uint64_t klass, const char *field)
{
	FOREACH_ANCESTOR (each, vm, klass)
		if (class_field_offset(vm, each, field))
			return each;
	return 0;
}
