#include "hotspot/hierarchy.h"

#include "base/text.h"

#define INTERFACES_MAX 256
#define ANCESTORS_MAX 256

bool class_implements(struct vm *vm, uint64_t klass, const char *interface)
{
	/* Fixed: a 32-bit length, and the pointers from the next word on. */
	uint64_t array = vm_pointer(vm, klass, "Klass::_secondary_supers");
	uint32_t count = memory_u32(vm->stable, array);
	for (uint64_t i = 0; i < MIN(count, INTERFACES_MAX); i++)
		if (streq(class_name(vm, memory_u64(vm->stable, array + 8 + 8 * i)), interface))
			return true;
	return false;
}

uint64_t class_declaring(struct vm *vm, uint64_t klass, const char *field)
{
	for (int depth = 0; klass && depth < ANCESTORS_MAX; depth++) {
		if (class_field_offset(vm, klass, field))
			return klass;
		klass = vm_pointer(vm, klass, "Klass::_super");
	}
	return 0;
}
