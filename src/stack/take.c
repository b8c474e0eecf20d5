#include "stack/take.h"

#include "base/utf8.h"
#include "stack/sharing.h"
#include "stack/walk.h"

static const char *state_name(char state)
{
	switch (state) {
	case 'R':
		return "running";
	case 'D':
		return "uninterruptible";
	case 'T':
	case 't':
		return "stopped";
	default:
		return "sleeping";
	}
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
	thread->has_run |= thread->schedstat.runs && thread->schedstat.runs != copy->schedstat.runs;
	thread->schedstat = copy->schedstat;
	thread->registers = copy->registers;
	thread->sampled = copy->sampled;
	thread->model.state = state_name(copy->state);
	/* A Java name that was read once is kept, should a collection hide it later. */
	if (!thread->java.address || !thread->model.name)
		thread->model.name = utf8_repair_string(&snapshot->report->arena, copy->name);

	const struct java_thread *java = thread->listed;
	thread->java = java ? *java : (struct java_thread){0};
	if (java)
		java_thread_read(snapshot->vm, &copy->stack.memory, &thread->java, &thread->model);

	bool whole = stack_walk(snapshot, thread, &copy->stack.memory);
	if (!whole && copy->stack_cut)
		thread->model.stack_note = "the stack is deeper than a sample: its outer frames are left out";
	stack_share(snapshot, thread);
	thread->model.role = role_of(thread);
	return whole;
}
