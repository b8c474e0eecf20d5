#include "hotspot/statics.h"

#include "base/hash.h"
#include "hotspot/declared-fields.h"
#include "hotspot/heap.h"
#include "hotspot/methods.h"

#define STATICS_MAX 256

uint64_t class_static_field(struct vm *vm, uint64_t klass, const char *field)
{
	if (!klass)
		return 0;
	uint32_t *offset;
	if (!MAP_RECALL(&vm->static_offsets, hash_string(hash_number(HASH_START, klass), field), offset))
		*offset = class_field_offset(vm, klass, field);
	uint64_t mirror = *offset ? heap_root(vm, klass, "Klass::_java_mirror") : 0;
	return mirror ? mirror + *offset : 0;
}

uint64_t class_static_reference(struct vm *vm, uint64_t klass, const char *field)
{
	return heap_reference_at(vm, class_static_field(vm, klass, field));
}

void interpreted_frame_statics(struct vm *vm, uint64_t frame_base, struct address_vector *objects)
{
	uint64_t method = memory_u64(vm->recent, frame_base + INT64_C(8) * vm->interpreter.method);
	uint64_t klass = method_class(vm, method);
	uint64_t mirror = class_name(vm, klass) ? heap_root(vm, klass, "Klass::_java_mirror") : 0;
	if (!mirror)
		return;

	/* They follow the fields of the java.lang.Class, references first. Its size has a flag in the lowest
	 * bit. */
	uint64_t first = mirror + (vm_int(vm, object_class(vm, mirror), "Klass::_layout_helper") & ~1);
	size_t count = vm_short(vm, klass, "InstanceKlass::_static_oop_field_count");
	for (size_t i = 0; i < MIN(count, STATICS_MAX); i++) {
		uint64_t object = heap_reference_at(vm, first + i * (vm->references.used ? 4 : 8));
		if (object)
			VECTOR_ADD(objects, object);
	}
}
