#include "locks/main-libc.h"

#include "model/origin.h"

struct module *libc_find(struct modules *modules)
{
	FOREACH (mapping, modules->target->maps.mappings)
		if (mapping->executable && module_is_main_libc(mapping->path))
			return modules_find(modules, mapping->start);
	return NULL;
}
