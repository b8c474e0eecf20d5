#include "locks/glibc/version.h"

#include "arch/arch.h"
#include "base/text.h"
#include "native/main-libc.h"

#define VERSION_FUNCTION "gnu_get_libc_version"
#define VERSION_SIZE 16
/* For a library that does not say. Most that are in use have its layouts. */
#define MINOR_ASSUMED 34

/* The function only returns the address of the text. */
static bool read_version(struct modules *modules, struct module *module, char text[VERSION_SIZE])
{
	struct memory *memory = &modules->target->stable.memory;
	uint64_t function = module ? module_export(modules, module, VERSION_FUNCTION) : 0;
	return function &&
	       memory_string(memory, code_returned_address(memory, function), text, VERSION_SIZE) > 0 &&
	       starts_with(text, "2.") && !text[strspn(text, "0123456789.")];
}

const char *glibc_identify(struct modules *modules, struct module *module)
{
	char text[VERSION_SIZE];
	if (read_version(modules, module, text))
		return arena_printf(&modules->report->arena, "glibc %s", text);
	return module_export(modules, module, VERSION_FUNCTION) ? "glibc" : NULL;
}

bool glibc_is_before(struct wait_context *context, unsigned minor)
{
	struct modules *modules = &context->snapshot->modules;
	unsigned long *own;
	char text[VERSION_SIZE];
	if (!RECALL(context, "glibc's version", 1, own))
		*own = read_version(modules, libc_find(modules), text)
		               ? strtoul(starts_with(text, "2."), NULL, 10)
		               : MINOR_ASSUMED;
	return *own < minor;
}
