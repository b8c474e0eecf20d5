#include "locks/libcs.h"

#include "base/text.h"
#include "locks/glibc/decoders.h"
#include "locks/glibc/glibc.h"
#include "locks/musl/musl.h"
#include "stack/query.h"

/* glibc takes any module, so it comes last. */
static const struct libc *const libcs[] = {&musl, &glibc};

const struct libc *libc_of(const struct module *module)
{
	for (size_t i = 0; module && module->is_libc && i < ELEMENTS(libcs); i++)
		if (libcs[i]->is(module))
			return libcs[i];
	return NULL;
}

static bool is_linked_in(struct wait_context *context)
{
	bool *answer;
	if (!RECALL(context, "a C library that is linked in", 1, answer))
		*answer = !libc_find(&context->snapshot->modules);
	return *answer;
}

const struct libc *libc_slept_in(struct wait_context *context, const struct snapshot_thread *thread)
{
	if (!libc_frame_count(thread))
		return NULL;
	const struct module *module = thread->stack.items[0].native->module;
	if (module->is_libc)
		return libc_of(module);
	/* Of the libraries that can be linked in, only musl lacks unwind tables. */
	return is_linked_in(context) ? &musl : NULL;
}

void libc_decode_unplaced_futex(struct futex_wait *futex)
{
	if (is_linked_in(futex->context))
		glibc_linked_in_mutex(futex);
}

static struct module *find_program(struct modules *modules)
{
	FOREACH (mapping, modules->target->maps.mappings)
		if (mapping->executable)
			return modules_find(modules, mapping->start);
	return NULL;
}

const char *libc_identify(struct modules *modules)
{
	struct module *shared = libc_find(modules), *module = shared ?: find_program(modules);
	for (size_t i = 0; module && i < ELEMENTS(libcs); i++) {
		const char *name = shared || libcs[i] == &musl ? libcs[i]->identify(modules, module) : NULL;
		if (name)
			return name;
	}
	report_warn_partial(
		modules->report, "the process %s, so its locks may show as futex waits with no owner",
		shared ? "uses another C library than glibc or musl" : "has its C library linked in");
	return NULL;
}

pid_t libc_thread_tid(struct modules *modules, struct module *module, uint64_t pthread)
{
	const struct libc *libc = libc_of(module);
	return libc ? libc->thread_tid(modules, module, pthread) : -ENOENT;
}

pid_t libc_thread_tid_around(struct modules *modules, struct module *module, uint64_t field)
{
	const struct libc *libc = libc_of(module);
	if (!libc)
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
