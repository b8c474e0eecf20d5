/* What jhang must know of a C library. Each has a folder, and a row in libcs.c. */
#pragma once

#include "locks/futex-wait.h"

struct libc {
	/* Whether the module is this library, or a part of it. */
	bool (*is)(const struct module *module);
	/* Its name and version for the report, or NULL if the module is another. That is the target's main C
	 * library, or a program that has one linked in. */
	const char *(*identify)(struct modules *modules, struct module *module);
	/* Names a wait inside it, and its owner. */
	void (*decode_futex)(struct futex_wait *futex);
	/* For a thread that waits on one of its condition variables. Returns false if that is not found. May
	 * be NULL. */
	bool (*condvar_mutex)(struct wait_context *context, const struct snapshot_thread *thread,
	                      struct companion_mutex *ret);
	/* The pthread_t of which that address is a field, or 0. */
	uint64_t (*thread_around)(struct modules *modules, struct module *module, uint64_t field);
	/* The tid of a pthread_t: 0 if the thread has ended, and -ENOENT if the address is no pthread_t. */
	pid_t (*thread_tid)(struct modules *modules, struct module *module, uint64_t pthread);
	/* What it printed before it aborted, in the report's arena; or NULL. May be NULL itself. */
	const char *(*abort_message)(struct modules *modules, struct module *module);
};
