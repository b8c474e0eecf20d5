#include "report/plumbing.h"

#include "model/idioms.h"

static bool is_program(const struct frame *frame)
{
	return frame->kind == FRAME_JAVA ||
	       (frame->origin == ORIGIN_APPLICATION && !frame_is(frame, IDIOM_PROGRAM_ENTRY));
}

/* The frames from here outwards only start the thread. */
static size_t thread_start(const struct thread *thread)
{
	const struct frame **frames = thread->frames.items;
	size_t end = thread->frames.count;
	while (end && !is_program(frames[end - 1]))
		end--;
	if (end)
		return end;
	for (end = thread->frames.count; end && frames[end - 1]->origin == ORIGIN_SYSTEM;)
		end--;
	return end ?: thread->frames.count;
}

static bool is_libc_inside(const struct frame *frame)
{
	return !frame->signal_return && (!frame->function || frame_is(frame, IDIOM_INSIDE_LIBC_WAIT));
}

/* The frames before here only carry out a wait that the next one, or the wait's own line, names better. */
static size_t wait_start(const struct thread *thread, size_t end, bool hide_vm_wait)
{
	const struct frame **frames = thread->frames.items;
	size_t system = 0, first = 0;
	while (system < end && frames[system]->origin == ORIGIN_SYSTEM)
		system++;
	if (hide_vm_wait && system < end && frames[system]->origin == ORIGIN_VM)
		return system;
	for (size_t i = 0; thread->wait && i + 1 < system && is_libc_inside(frames[i]); i++)
		if (frames[i + 1]->function)
			first = i + 1;
	return first;
}

void select_telling_frames(const struct thread *thread, const struct finding *fault,
                           struct frame_selection *ret)
{
	const struct frame **frames = thread->frames.items;
	size_t end = thread_start(thread);
	bool crashed = fault && fault->kind == FINDING_CRASH;
	bool hide_vm = end && is_program(frames[end - 1]) && !(fault && thread->role == ROLE_VM);
	/* A thread at fault that is stuck inside the VM keeps the frames that say where, and one that crashed
	 * keeps all down to its Java code. */
	bool inside_vm = crashed || (fault && !wait_has(thread->wait, TRAIT_ASKED_FOR_IN_JAVA));

	ret->count = 0;
	for (size_t i = crashed ? 0 : wait_start(thread, end, hide_vm && !inside_vm); i < end; i++) {
		bool is_java = frames[i]->kind == FRAME_JAVA;
		if (is_java || (!crashed && is_program(frames[i])))
			inside_vm = false;
		bool is_last_chance = i + 1 == end && !ret->count;
		bool hidden_java = frame_is(frames[i], IDIOM_HIDDEN_BY_JDK) && !is_last_chance;
		bool hidden_vm = !is_java && frames[i]->origin == ORIGIN_VM && hide_vm && !inside_vm;
		if (!hidden_java && !hidden_vm)
			ret->items[ret->count++] = i;
	}
}
