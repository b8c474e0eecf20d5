/* CPython's global interpreter lock. Its waiter sleeps on a condition variable, and wakes every few
 * milliseconds to ask the holder to let go. */
#include <stddef.h>

#include "locks/describe.h"
#include "locks/libcs.h"
#include "locks/libraries/refiners.h"
#include "locks/owner-tid.h"
#include "stack/query.h"

/* Since 3.7. */
struct python_gil {
	uint64_t interval_us;
	uint64_t holder; /* its thread state */
	int32_t locked;
	uint64_t switches;
	uint8_t condvar[48], mutex[40];
};

/* Each version has a thread state's pthread_t at another place, within this many bytes. */
#define THREAD_STATE_SEARCHED 256

static bool is_python(struct wait_context *context, struct module *module)
{
	bool *is;
	if (!RECALL(context, "Python's modules", module->start, is))
		*is = module_export(&context->snapshot->modules, module, "PyGILState_Ensure");
	return *is;
}

/* Whether it has left Python code further out, through a call that kept the GIL. */
static bool has_come_from_python(const struct snapshot_thread *thread, const struct module *python)
{
	bool has_left = false;
	for (const struct stack_frame *frame = stack_first_outside_system(thread);
	     frame < thread->stack.items + thread->stack.count; frame++) {
		bool is_inside = frame->native && frame->native->module == python;
		if (is_inside && has_left)
			return true;
		has_left |= !is_inside;
	}
	return false;
}

static void set_holder(struct wait_context *context, struct snapshot_thread *thread, struct module *python,
                       uint64_t thread_state)
{
	struct modules *modules = &context->snapshot->modules;
	struct module *libc = thread->stack.items[0].native->module;
	for (uint64_t at = thread_state; at < thread_state + THREAD_STATE_SEARCHED; at += sizeof(uint64_t)) {
		pid_t tid = libc_thread_tid(modules, libc, memory_u64(context->memory, at));
		if (tid < 0)
			continue;
		/* Since 3.11 the tid follows. A pthread_t alone may have passed on to another thread. */
		bool has_tid = module_export(modules, python, "Py_Version");
		if (has_tid)
			tid = memory_i32(context->memory, at + sizeof(uint64_t));
		const struct snapshot_thread *holder = snapshot_find(context->snapshot, tid);
		/* A thread state names the thread that made it, which can hand it to another. */
		if (!holder || (holder == thread && !has_come_from_python(thread, python)))
			break;
		wait_set_owner(&thread->wait, holder);
		thread->wait.inferred = thread->wait.owner_is_deduced = !has_tid;
		return;
	}
	wait_doubt_owner(thread, "its thread state names no thread that can be the holder");
}

bool refine_gil(struct wait_context *context, struct snapshot_thread *thread)
{
	bool is_at_condvar = thread_waits_in(thread, WAIT_CONDVAR) && thread->wait.timed;
	if (!is_at_condvar && !thread_waits_in(thread, WAIT_MUTEX))
		return false;
	struct module *python = stack_first_outside_system(thread)->native->module;
	uint64_t address = thread->wait.address - (is_at_condvar ? offsetof(struct python_gil, condvar)
	                                                         : offsetof(struct python_gil, mutex));
	struct python_gil gil;
	if (!is_python(context, python) || memory_read(context->memory, address, &gil, sizeof(gil)) < 0 ||
	    gil.locked != 1 || !gil.interval_us || gil.interval_us > UINT32_MAX || !gil.holder)
		return false;

	thread->wait = (struct wait){WAIT_GIL, .module = python->path, .address = address};
	thread->lock_identity = address;
	thread->lock_epoch = gil.switches + 1;
	thread->wait_turn = 0;
	set_holder(context, thread, python, gil.holder);
	return true;
}
