#include "hotspot/statics.h"

#include "hotspot/heap.h"

#define STATICS_MAX 256

void interpreted_frame_statics(struct vm *vm, uint64_t frame_base, struct address_vector *objects)
{
	uint64_t method = memory_u64(vm->recent, frame_base + INT64_C(8) * vm->interpreter.method);
	uint64_t constants =
		vm_pointer(vm, vm_pointer(vm, method, "Method::_constMethod"), "ConstMethod::_constants");
	uint64_t klass = vm_pointer(vm, constants, "ConstantPool::_pool_holder");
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
