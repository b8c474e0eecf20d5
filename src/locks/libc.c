#include "locks/libc.h"

#include <ctype.h>

#include "base/text.h"

static struct module *find_libc(struct modules *modules)
{
	FOREACH (mapping, modules->target->maps.mappings)
		if (mapping->executable &&
		    starts_with_any(path_basename(mapping->path),
		                    STRINGS("libc.so", "libc-2.", "libc.musl", "ld-musl")))
			return modules_find(modules, mapping->start);
	return NULL;
}

/* gnu_get_libc_version is one instruction, which loads the address of the text. */
static const char *glibc_version(struct modules *modules, uint64_t function)
{
	const uint32_t endbr64 = 0xfa1e0ff3, lea_to_rax = 0x058d48;
	struct memory *memory = &modules->target->stable.memory;
	char text[16] = "";
	for (uint64_t at = function + (memory_u32(memory, function) == endbr64 ? 4 : 0); at < function + 12;
	     at++)
		if (memory_number(memory, at, 3) == lea_to_rax)
			memory_string(memory, at + 7 + memory_i32(memory, at + 3), text, sizeof(text));
	bool plausible = isdigit((unsigned char)*text) && !text[strspn(text, "0123456789.")];
	return plausible ? arena_printf(&modules->report->arena, "glibc %s", text) : "glibc";
}

const char *libc_identify(struct modules *modules)
{
	struct module *libc = find_libc(modules);
	uint64_t version = libc ? module_export(modules, libc, "gnu_get_libc_version") : 0;
	if (version)
		return glibc_version(modules, version);
	report_warn_partial(
		modules->report,
		"the process %s, whose locks jhang cannot read: they show as futex waits with no owner",
		libc ? "uses musl or another C library than glibc" : "has its C library linked in");
	return libc && contains(libc->path, "musl") ? "musl" : NULL;
}

pid_t libc_thread_tid(struct modules *modules, uint64_t pthread)
{
	struct memory *memory = modules->target->memory;
	struct module *libc = find_libc(modules);
	/* A thread's control block starts with its own address. */
	if (!libc || !pthread || memory_u64(memory, pthread) != pthread)
		return -ENOENT;
	/* For debuggers, glibc describes the field as a size, a count and an offset. */
	uint64_t offset =
		memory_u32(memory, module_export(modules, libc, "_thread_db_pthread_tid") + 8) ?: 720;
	return MAX(memory_i32(memory, pthread + offset), 0);
}
