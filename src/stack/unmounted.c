#include "stack/unmounted.h"

#include "base/text.h"
#include "hotspot/functions.h"
#include "stack/sharing.h"
#include "stack/walk.h"

/* The JDK's frames that say why a thread has parked are among this many. */
#define REASON_DEPTH 10
#define NORMAL_PRIORITY 5

void unmounted_thread_init(struct snapshot_thread *thread, struct unmounted_thread *room,
                           const struct virtual_thread *listed)
{
	*room = (struct unmounted_thread){*listed};
	thread->unmounted = listed->object;
	thread->virtual = room;
	thread->state = 'S';
	thread->syscall.number = -1;
	thread->model = (struct thread){.tid = listed->tid,
	                                .role = ROLE_JAVA,
	                                .state = STATE_UNMOUNTED,
	                                .priority = NORMAL_PRIORITY,
	                                .daemon = true};
}

bool unmounted_take_state(struct snapshot *snapshot, struct snapshot_thread *thread)
{
	struct unmounted *state = &thread->virtual->state;
	uint64_t object = virtual_thread_recall(snapshot->vm, &thread->virtual->listed);
	if (!unmounted_read(snapshot->vm, &snapshot->virtual.class, object, state))
		return false;
	thread->unmounted = object;
	thread->java = (struct java_thread){
		.status = state->status,
		.pending_monitor = state->status & JAVA_BLOCKED ? state->monitor : 0,
		.waiting_monitor = state->status & JAVA_IN_OBJECT_WAIT ? state->monitor : 0,
	};
	return true;
}

static bool has_parked_in(const struct snapshot_thread *thread, const char *method)
{
	for (size_t i = 0; i < MIN(thread->model.frames.count, REASON_DEPTH); i++)
		if (starts_with(thread->model.frames.items[i]->function, method))
			return thread->java.status & JAVA_PARKED;
	return false;
}

bool unmounted_awaits_poller(const struct snapshot_thread *thread)
{
	return !thread->virtual->state.blocker && has_parked_in(thread, POLLER_POLL);
}

static uint32_t status_by_stack(const struct snapshot *snapshot, const struct snapshot_thread *thread)
{
	uint32_t status = thread->java.status;
	if (status & JAVA_TIMED && has_parked_in(thread, VIRTUAL_THREAD_SLEEP))
		return JAVA_SLEEPING | JAVA_TIMED;
	bool may_be_untimed = snapshot->virtual.class.timed_parked < 0 && status & JAVA_PARKED;
	if (may_be_untimed && thread->stack.count && !has_parked_in(thread, VIRTUAL_THREAD_TIMED_PARK))
		return JAVA_PARKED;
	return status;
}

void unmounted_take_stack(struct snapshot *snapshot, struct snapshot_thread *thread)
{
	struct vm *vm = snapshot->vm;
	uint64_t object = thread->unmounted;
	stack_walk_unmounted(snapshot, thread);
	stack_share(snapshot, thread);
	thread->java.status = status_by_stack(snapshot, thread);
	thread->model.java_state = java_status_name(thread->java.status);
	thread->model.java_id = object_number(vm, object, THREAD_CLASS, "tid", 8);
	thread->model.name = thread->model.name ?: thread_object_name(vm, object);
}
