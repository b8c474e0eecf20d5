#include "locks/musl/musl.h"

#include "base/text.h"
#include "locks/musl/decoders.h"
#include "locks/musl/thread.h"
#include "native/main-libc.h"

/* A waiter on a condition variable ends by taking its mutex, so the mutex comes first. */
static futex_decoder *const decoders[] = {
	musl_join,    musl_mutex, musl_rwlock,     musl_semaphore,     musl_condvar,
	musl_barrier, musl_once,  musl_stdio_lock, musl_internal_lock,
};

/* A file of glibc's that is mapped has a version in its name. */
static bool is_musl(const struct module *module)
{
	const char *name = path_basename(module->path);
	return contains(name, "musl") || streq(name, "libc.so");
}

static const char *identify(struct modules *modules, struct module *module)
{
	bool is = module->is_libc ? is_musl(module) : module_has_musl_linked_in(modules, module);
	return is ? "musl" : NULL;
}

static void decode_futex(struct futex_wait *futex)
{
	for (size_t i = 0; i < ELEMENTS(decoders); i++)
		if (decoders[i](futex))
			break;
}

const struct libc musl = {
	.is = is_musl,
	.identify = identify,
	.decode_futex = decode_futex,
	.thread_around = musl_thread_around,
	.thread_tid = musl_thread_tid,
};
