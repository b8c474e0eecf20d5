#include "locks/libcs.h"

#include "base/text.h"
#include "locks/glibc/glibc.h"
#include "stack/query.h"

static bool is_musl(const struct module *module)
{
	return contains(path_basename(module->path), "musl");
}

static const char *identify_musl(struct modules *modules, struct module *module)
{
	/* Its file can be plain libc.so, and then only its folder tells. */
	return contains(module->path, "musl") && !glibc.identify(modules, module) ? "musl" : NULL;
}

static const struct libc musl = {is_musl, identify_musl};

/* glibc takes any module, so it comes last. */
static const struct libc *const libcs[] = {&musl, &glibc};

const struct libc *libc_of(const struct module *module)
{
	for (size_t i = 0; module && module->is_libc && i < ELEMENTS(libcs); i++)
		if (libcs[i]->is(module))
			return libcs[i];
	return NULL;
}

const char *libc_identify(struct modules *modules)
{
	struct module *module = libc_find(modules);
	const char *name = NULL;
	for (size_t i = 0; module && !name && i < ELEMENTS(libcs); i++) {
		name = libcs[i]->identify(modules, module);
		if (name && libcs[i]->decode_futex)
			return name;
	}
	report_warn_partial(
		modules->report,
		"the process %s, whose locks jhang cannot read: they show as futex waits with no owner",
		module ? "uses musl or another C library than glibc" : "has its C library linked in");
	return name;
}

pid_t libc_thread_tid(struct modules *modules, struct module *module, uint64_t pthread)
{
	const struct libc *libc = libc_of(module);
	return libc && libc->thread_tid ? libc->thread_tid(modules, module, pthread) : -ENOENT;
}

pid_t libc_thread_tid_around(struct modules *modules, struct module *module, uint64_t field)
{
	const struct libc *libc = libc_of(module);
	if (!libc || !libc->thread_around)
		return -ENOENT;
	return libc_thread_tid(modules, module, libc->thread_around(modules, module, field));
}

pid_t libc_thread_tid_at_pointer(struct modules *modules, struct module *module, uint64_t thread_pointer)
{
	/* Elsewhere thread-local variables lie above the pointer, and the record ends at it. */
	bool starts_there = CPU_ELF_MACHINE == EM_X86_64;
	return starts_there ? libc_thread_tid(modules, module, thread_pointer)
	                    : libc_thread_tid_around(modules, module, thread_pointer - 1);
}

bool libc_condvar_mutex(struct wait_context *context, const struct snapshot_thread *thread,
                        struct companion_mutex *ret)
{
	if (thread->wait.kind != WAIT_CONDVAR || thread->wait.plain.is_refined || !thread->stack.count ||
	    !stack_frame_in_libc(thread->stack.items))
		return false;
	const struct libc *libc = libc_of(thread->stack.items[0].native->module);
	return libc && libc->condvar_mutex && libc->condvar_mutex(context, thread, ret);
}

void libc_explain_abort(struct snapshot *snapshot, const struct snapshot_thread *thread, struct crash *crash)
{
	if (!crash || !streq(crash->signal, "SIGABRT"))
		return;
	FOREACH (frame, thread->stack) {
		if (!streq(stack_frame_symbol(frame), "abort"))
			continue;
		const struct libc *libc = libc_of(frame->native->module);
		if (libc && libc->abort_message)
			crash->reason = libc->abort_message(&snapshot->modules, frame->native->module)
			                        ?: crash->reason;
	}
}
