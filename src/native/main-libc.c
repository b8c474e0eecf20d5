#include "native/main-libc.h"

#include "model/origin.h"

struct module *libc_find(struct modules *modules)
{
	FOREACH (mapping, modules->target->maps.mappings)
		if (mapping->executable && module_is_main_libc(mapping->path))
			return modules_find(modules, mapping->start);
	return NULL;
}

bool module_has_musl_linked_in(struct modules *modules, struct module *module)
{
	return !module->is_libc && module_address_of(modules, module, "__init_tp");
}
