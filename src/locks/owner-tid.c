#include "locks/owner-tid.h"

#include "locks/describe.h"

/* The snapshot lacks a thread that is newer than its list, or that the kernel skipped as others ended. */
static bool no_thread_has(struct snapshot *snapshot, pid_t inner_tid)
{
	const struct target *target = snapshot->target;
	if (!target->nested)
		return kernel_thread_has_ended(target, inner_tid);

	_cleanup_(vector_done) struct pid_vector tids = {0};
	_cleanup_(tid_set_done) struct tid_set identified = {0};
	if (kernel_list_threads(target, &tids) < 0)
		return false;
	FOREACH (thread, snapshot->threads)
		if ((*thread)->inner_tid > 0)
			tid_set_add(&identified, (*thread)->model.tid);
	FOREACH (tid, tids) {
		if (tid_set_has(&identified, *tid))
			continue;
		pid_t inner = kernel_inner_tid(target, *tid);
		bool may_be_it = inner <= 0 || inner == inner_tid;
		if (may_be_it && !kernel_thread_has_ended(target, *tid))
			return false;
	}
	return true;
}

bool inner_tid_has_ended(struct wait_context *context, pid_t inner_tid)
{
	bool *ended;
	if (!RECALL(context, "ended tids", inner_tid, ended))
		*ended = no_thread_has(context->snapshot, inner_tid);
	return *ended;
}

/* These return why the owner is unknown, or NULL once they have set it. */

static const char *set_owner_in_shared_memory(struct futex_wait *futex, const struct mapping *mapping,
                                              pid_t tid)
{
	pid_t pid = futex->context->snapshot->target->nested ? -ENODATA : kernel_find_sharer(mapping, tid);
	if (pid < 0)
		return "it is in shared memory, and may belong to a process that cannot be seen";
	if (pid)
		wait_set_process_owner(futex->context, futex->wait, pid);
	else
		futex->wait->owner_state = OWNER_ENDED;
	return NULL;
}

static const char *set_ended_owner(struct futex_wait *futex, const struct mapping *mapping, pid_t tid)
{
	const struct target *target = futex->context->snapshot->target;
	if (!target_is_live(target) && !futex->process_private)
		return "a core does not say whether another process shares it";
	if (target_is_live(target) && !mapping)
		return "its memory is newer than the list of mappings";
	/* The thread that calls fork goes on in the child under a new tid, but its locks keep the old one. */
	if (futex->thread->model.tid != target->pid && kernel_forking_thread_lives(target))
		return "the thread that forked this process may hold it";
	futex->wait->owner_state = OWNER_ENDED;
	/* Two reads must agree on which thread it is that cannot be found. */
	futex->thread->lock_epoch = tid;
	return NULL;
}

static const char *set_owner(struct futex_wait *futex, pid_t tid)
{
	struct snapshot *snapshot = futex->context->snapshot;
	const struct mapping *mapping = maps_find(&snapshot->target->maps, futex->word);
	bool live = target_is_live(snapshot->target), shared = live && mapping && mapping->shared;
	if (shared && kernel_shares_across_namespaces(snapshot->target, mapping))
		return "it is shared with another pid namespace, so its tid could mean two threads";
	wait_set_owner(futex->wait, snapshot_find(snapshot, tid));
	if (futex->wait->owner)
		return NULL;
	if (live && !inner_tid_has_ended(futex->context, tid))
		return "its tid may be that of a thread which is not yet listed";
	return shared ? set_owner_in_shared_memory(futex, mapping, tid)
	              : set_ended_owner(futex, mapping, tid);
}

void futex_set_owner(struct futex_wait *futex, uint32_t inner_tid)
{
	const char *doubt =
		inner_tid && inner_tid <= TID_MAX ? set_owner(futex, (pid_t)inner_tid) : "it records no tid";
	if (doubt)
		wait_doubt_owner(futex->thread, doubt);
}

void futex_set_other_owner(struct futex_wait *futex, uint32_t inner_tid)
{
	if (inner_tid != (uint32_t)futex->thread->inner_tid)
		futex_set_owner(futex, inner_tid);
}
