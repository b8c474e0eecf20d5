#include "stack/snapshot.h"

#include "base/text.h"
#include "base/utf8.h"
#include "stack/walk.h"

void snapshot_init(struct snapshot *snapshot, struct target *target, const struct symbol_options *options,
                   struct report *report)
{
	*snapshot =
		(struct snapshot){.target = target, .report = report, .modules = {target, options, report}};
	snapshot->unwinder = unwinder_new(&snapshot->modules);
	modules_refresh(&snapshot->modules);
	snapshot->vm = vm_open(&snapshot->modules);
}

void snapshot_done(struct snapshot *snapshot)
{
	if (!snapshot->target)
		return;
	FOREACH (thread, snapshot->threads)
		free((*thread)->stack.items);
	free(snapshot->threads.items);
	free(snapshot->java_threads.items);
	map_done(&snapshot->java_by_tid);
	map_done(&snapshot->by_inner_tid);
	map_done(&snapshot->sites);
	map_done(&snapshot->crosses_namespaces);
	if (snapshot->vm)
		vm_close(snapshot->vm);
	unwinder_free(snapshot->unwinder);
	modules_done(&snapshot->modules);
	arena_done(&snapshot->arena);
}

void snapshot_refresh(struct snapshot *snapshot)
{
	memory_cache_forget(&snapshot->target->stable);
	if (modules_refresh(&snapshot->modules))
		map_done(&snapshot->sites);
	if (!snapshot->vm)
		return;

	vm_refresh(snapshot->vm);
	if (java_threads_list(snapshot->vm, &snapshot->java_threads) < 0)
		report_warn_partial(snapshot->report,
		                    "the JVM's list of threads is damaged: some Java threads may lack "
		                    "their names, frames and locks");
	map_done(&snapshot->java_by_tid);
	FOREACH (java, snapshot->java_threads)
		map_put(&snapshot->java_by_tid, java->tid, java);
}

void snapshot_add(struct snapshot *snapshot, struct snapshot_thread *thread, pid_t tid, pid_t inner_tid)
{
	thread->model.tid = tid;
	thread->inner_tid = inner_tid;
	VECTOR_ADD(&snapshot->threads, thread);
	map_put(&snapshot->by_inner_tid, inner_tid, thread);
}

void snapshot_drop(struct snapshot *snapshot, size_t index)
{
	struct snapshot_thread *thread = snapshot->threads.items[index];
	if (snapshot_find(snapshot, thread->inner_tid) == thread)
		map_put(&snapshot->by_inner_tid, thread->inner_tid, NULL);
	free(TAKE_PTR(thread->stack.items));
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
	const struct java_thread *listed = thread ? map_get(&snapshot->java_by_tid, thread->inner_tid) : NULL;
	return listed && listed->address == java_thread ? thread : NULL;
}

/* Carriers end when they have long been idle, but the JDK's helpers for virtual threads stay. */
bool snapshot_has_virtual_threads(const struct snapshot *snapshot)
{
	FOREACH (thread, snapshot->threads) {
		const char *name = (*thread)->model.name;
		if ((*thread)->java.address &&
		    (starts_with(name, "VirtualThread-un") ||
		     (starts_with(name, "ForkJoinPool-") &&
		      object_is(snapshot->vm,
		                heap_root(snapshot->vm, (*thread)->java.address, "JavaThread::_threadObj"),
		                "jdk.internal.misc.CarrierThread"))))
			return true;
	}
	return false;
}

struct copy_hints snapshot_hints(const struct snapshot *snapshot, const struct snapshot_thread *thread)
{
	const struct java_thread *java = map_get(&snapshot->java_by_tid, thread->inner_tid);
	if (!java)
		return (struct copy_hints){0};
	return (struct copy_hints){java->stack_start, java->stack_end, java->address,
	                           vm_entry(snapshot->vm, "JavaThread")};
}

static const char *state_name(char state)
{
	return state == 'R'                   ? "running"
	       : state == 'D'                 ? "uninterruptible"
	       : state == 'T' || state == 't' ? "stopped"
	                                      : "sleeping";
}

static void list_frames(struct snapshot *snapshot, struct snapshot_thread *thread)
{
	size_t count = 0;
	FOREACH (frame, thread->stack)
		count += stack_frame_calls(frame)->count;
	const struct frame **items = arena_alloc(&snapshot->report->arena, count, sizeof(*items));
	thread->model.frames.items = items;
	thread->model.frames.count = count;
	FOREACH (frame, thread->stack)
		FOREACH (call, *stack_frame_calls(frame))
			*items++ = *call;
}

static enum thread_role role_of(const struct snapshot_thread *thread)
{
	bool runs_java = false, runs_application = false, runs_jvm = false;
	FOREACH (frame, thread->model.frames) {
		runs_java |= (*frame)->kind == FRAME_JAVA;
		runs_application |= (*frame)->origin == ORIGIN_APPLICATION;
		runs_jvm |= (*frame)->origin == ORIGIN_VM || (*frame)->origin == ORIGIN_JDK;
	}
	if (runs_jvm && !runs_java && !runs_application)
		return ROLE_VM;
	return thread->java.address ? ROLE_JAVA : ROLE_NATIVE;
}

bool snapshot_take(struct snapshot *snapshot, struct snapshot_thread *thread, struct thread_copy *copy)
{
	thread->state = copy->state;
	thread->syscall = copy->syscall;
	thread->schedstat = copy->schedstat;
	thread->registers = copy->registers;
	thread->model.state = state_name(copy->state);
	/* A Java name that was read once is kept, should a collection hide it later. */
	if (!thread->java.address || !thread->model.name)
		thread->model.name = utf8_repair_string(&snapshot->report->arena, copy->name);

	const struct java_thread *java = map_get(&snapshot->java_by_tid, thread->inner_tid);
	thread->java = java ? *java : (struct java_thread){0};
	if (java)
		java_thread_read(snapshot->vm, &copy->stack.memory, &thread->java, &thread->model);

	bool whole = stack_walk(snapshot, thread, &copy->stack.memory);
	list_frames(snapshot, thread);
	thread->model.role = role_of(thread);
	return whole;
}
