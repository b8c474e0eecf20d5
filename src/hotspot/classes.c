#include "hotspot/classes.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/utf8.h"
#include "hotspot/symbols.h"

#define INTERFACES_MAX 256
#define CLASSES_MAX (2 * 1000 * 1000)

const char *class_name(struct vm *vm, uint64_t klass)
{
	char *name = map_get(&vm->class_names, klass);
	char text[SYMBOL_SIZE];
	if (name || !symbol_read(vm, vm_pointer(vm, klass, "Klass::_name"), text))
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

bool class_has_fields(struct vm *vm, uint64_t klass)
{
	const char *name = class_name(vm, klass);
	return name && name[0] != '[';
}

uint64_t class_super(struct vm *vm, uint64_t klass)
{
	return vm_pointer(vm, klass, "Klass::_super");
}

uint64_t class_ancestor(struct vm *vm, uint64_t klass, const char *name)
{
	FOREACH_ANCESTOR (each, vm, klass)
		if (streq(class_name(vm, each), name))
			return each;
	return 0;
}

uint64_t class_ancestor_ending(struct vm *vm, uint64_t klass, const char *suffix)
{
	FOREACH_ANCESTOR (each, vm, klass)
		if (ends_with(class_name(vm, each), suffix))
			return each;
	return 0;
}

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
