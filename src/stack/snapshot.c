#include "stack/snapshot.h"

void stack_forget(struct snapshot_thread *thread)
{
	kept_stack_free(TAKE_PTR(thread->kept));
	struct shared_stack *shared = TAKE_PTR(thread->shared);
	if (!shared || !--shared->users)
		free(thread->stack.items);
	thread->stack = (struct stack_frame_vector){0};
}

void snapshot_init(struct snapshot *snapshot, struct target *target, const struct symbol_options *options,
                   struct report *report)
{
	*snapshot =
		(struct snapshot){.target = target, .report = report, .modules = {target, options, report}};
	snapshot->unwinder = unwinder_new();
	modules_refresh(&snapshot->modules);
	snapshot->vm = vm_open(&snapshot->modules);
}

void snapshot_done(struct snapshot *snapshot)
{
	if (!snapshot->target)
		return;
	FOREACH (thread, snapshot->threads)
		stack_forget(*thread);
	free(snapshot->threads.items);
	free(snapshot->java_threads.items);
	map_done(&snapshot->java_by_tid);
	map_done(&snapshot->by_inner_tid);
	map_done(&snapshot->sites);
	map_done(&snapshot->functions);
	map_done(&snapshot->ways_to_leaves);
	map_done(&snapshot->shared_stacks);
	map_done(&snapshot->shared_frames);
	map_done(&snapshot->deduced_locks);
	map_done(&snapshot->looks_as_holder);
	virtual_threads_done(&snapshot->virtual);
	map_done(&snapshot->virtual_hints);
	pollers_done(&snapshot->pollers);
	if (snapshot->vm)
		vm_close(snapshot->vm);
	unwinder_free(snapshot->unwinder);
	modules_done(&snapshot->modules);
	arena_done(&snapshot->arena);
}

void snapshot_refresh(struct snapshot *snapshot)
{
	memory_cache_forget(&snapshot->target->stable);
	if (modules_refresh(&snapshot->modules)) {
		map_done(&snapshot->sites);
		map_done(&snapshot->functions);
		map_done(&snapshot->ways_to_leaves);
	}
	if (!snapshot->vm)
		return;

	vm_refresh(snapshot->vm);
	if (java_threads_list(snapshot->vm, &snapshot->java_threads) < 0)
		report_warn_partial(snapshot->report,
		                    "the JVM's list of threads is damaged: some Java threads may lack "
		                    "their names, frames and locks");
	map_done(&snapshot->java_by_tid);
	FOREACH (java, snapshot->java_threads)
		if (java->tid > 0)
			map_put(&snapshot->java_by_tid, java->tid, java);
	FOREACH (thread, snapshot->threads)
		(*thread)->listed = map_get(&snapshot->java_by_tid, (*thread)->inner_tid);
	virtual_threads_detect(&snapshot->virtual, snapshot->vm, &snapshot->java_threads);
}

void snapshot_list_virtual_threads(struct snapshot *snapshot)
{
	map_done(&snapshot->virtual_hints);
	pollers_done(&snapshot->pollers);
	virtual_threads_list(&snapshot->virtual, &snapshot->java_threads);
}

void snapshot_add(struct snapshot *snapshot, struct snapshot_thread *thread, pid_t tid, pid_t inner_tid)
{
	thread->model.tid = tid;
	VECTOR_ADD(&snapshot->threads, thread);
	snapshot_identify(snapshot, thread, inner_tid);
}

void snapshot_identify(struct snapshot *snapshot, struct snapshot_thread *thread, pid_t inner_tid)
{
	if (inner_tid <= 0)
		return;
	thread->inner_tid = inner_tid;
	thread->listed = map_get(&snapshot->java_by_tid, inner_tid);
	map_put(&snapshot->by_inner_tid, inner_tid, thread);
}

void snapshot_drop(struct snapshot *snapshot, size_t index)
{
	struct snapshot_thread *thread = snapshot->threads.items[index];
	if (snapshot_find(snapshot, thread->inner_tid) == thread)
		map_put(&snapshot->by_inner_tid, thread->inner_tid, NULL);
	stack_forget(thread);
	snapshot->threads.items[index] = snapshot->threads.items[--snapshot->threads.count];
}

struct snapshot_thread *snapshot_find(const struct snapshot *snapshot, pid_t inner_tid)
{
	return map_get(&snapshot->by_inner_tid, inner_tid);
}

struct snapshot_thread *snapshot_find_java(const struct snapshot *snapshot, uint64_t java_thread)
{
	struct snapshot_thread *thread =
		java_thread ? snapshot_find(snapshot, vm_thread_tid(snapshot->vm, java_thread)) : NULL;
	return thread && thread->listed && thread->listed->address == java_thread ? thread : NULL;
}

struct snapshot_thread *snapshot_find_vm_thread(const struct snapshot *snapshot)
{
	return snapshot_find(snapshot, vm_operations_tid(snapshot->vm));
}

struct snapshot_thread *snapshot_find_by_object(const struct snapshot *snapshot, uint64_t thread_object)
{
	return snapshot_find_java(snapshot, thread_object_record(snapshot->vm, thread_object));
}

uint64_t snapshot_thread_object(const struct snapshot *snapshot, const struct snapshot_thread *thread)
{
	if (thread->unmounted)
		return virtual_thread_recall(snapshot->vm, &thread->virtual->listed);
	return thread->listed ? java_thread_object(snapshot->vm, thread->listed) : 0;
}

struct copy_hints snapshot_hints(const struct snapshot *snapshot, const struct snapshot_thread *thread)
{
	const struct java_thread *java = thread->listed;
	if (!java)
		return (struct copy_hints){0};
	return (struct copy_hints){java->stack_start, java->stack_end, java->address,
	                           java_thread_record_size(snapshot->vm)};
}

void snapshot_expect_sample(const struct snapshot *snapshot, struct snapshot_thread *thread)
{
	if (thread->listed)
		thread->anchor_before_sample = java_thread_anchor_now(snapshot->vm, thread->listed);
}
