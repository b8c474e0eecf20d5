#include "report/plumbing.h"

#include "base/text.h"

#define NAME_LENGTH_FINE 60

static bool is_program(const struct frame *frame)
{
	return frame->kind == FRAME_JAVA ||
	       (frame->origin == ORIGIN_APPLICATION && !streq(frame->function, "_start"));
}

bool is_java_plumbing(const struct frame *frame)
{
	const char *name = frame->function;
	if (frame->kind != FRAME_JAVA)
		return false;
	if (starts_with(name, "java.lang.invoke."))
		return contains_any(name, STRINGS(".LambdaForm$", "$Holder."));
	return contains_any(name, STRINGS("$$Lambda$", "$$Lambda/")) ||
	       starts_with_any(name, STRINGS("java.lang.Thread.runWith", "jdk.internal.vm.Continuation.enter",
	                                     "java.lang.VirtualThread$VThreadContinuation$"));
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

/* A wait that Java code asked for, whose making inside the VM is of no interest. */
static bool is_java_wait(const struct wait *wait)
{
	const unsigned kinds = 1U << WAIT_MONITOR | 1U << WAIT_OBJECT_WAIT | 1U << WAIT_JAVA_LOCK |
	                       1U << WAIT_PARK | 1U << WAIT_CLASS_INIT | 1U << WAIT_JOIN | 1U << WAIT_SLEEP;
	return wait && kinds & 1U << wait->kind;
}

static bool is_libc_inside(const struct frame *frame)
{
	return !frame->signal_return &&
	       (!frame->function ||
	        contains_any(frame->function, STRINGS("futex_", "lll_", "syscall_cancel")));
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
	while (thread->wait && first + 1 < system && is_libc_inside(frames[first]) &&
	       frames[first + 1]->function)
		first++;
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
	bool inside_vm = crashed || (fault && !is_java_wait(thread->wait));

	ret->count = 0;
	for (size_t i = crashed ? 0 : wait_start(thread, end, hide_vm && !inside_vm); i < end; i++) {
		inside_vm &= crashed ? frames[i]->kind != FRAME_JAVA : !is_program(frames[i]);
		if (frames[i]->kind == FRAME_JAVA
		            ? !is_java_plumbing(frames[i]) || (i + 1 == end && !ret->count)
		            : frames[i]->origin != ORIGIN_VM || !hide_vm || inside_vm)
			ret->items[ret->count++] = i;
	}
}

/* Replaces what lies between each outermost pair of brackets with dots. Returns the name itself if they do
 * not pair up. */
static const char *collapse(struct arena *arena, const char *name, char open, char close)
{
	char *result = arena_alloc(arena, strlen(name) + 1, 1), *out = result;
	const char *opened = NULL;
	size_t depth = 0;
	for (const char *at = name; *at; at++) {
		const char *symbol = depth ? NULL : starts_with(at, "operator");
		if (symbol) {
			symbol += strspn(symbol, "<>=-");
			out = mempcpy(out, at, symbol - at);
			at = symbol - 1;
		} else if (*at == open && depth++ == 0) {
			opened = at;
		} else if (*at == close && depth == 0) {
			return name;
		} else if (*at == close && --depth == 0) {
			bool keep = at - opened < 5 || starts_with(opened, "(anonymous namespace)");
			out = keep ? mempcpy(out, opened, at + 1 - opened)
			           : mempcpy(out, (char[]){open, '.', '.', '.', close}, 5);
		} else if (depth == 0) {
			*out++ = *at;
		}
	}
	return depth ? name : result;
}

const char *shorten_function(struct arena *arena, const char *name)
{
	if (strlen(name) > NAME_LENGTH_FINE)
		name = collapse(arena, name, '<', '>');
	if (strlen(name) > NAME_LENGTH_FINE)
		name = collapse(arena, name, '(', ')');
	return name;
}
