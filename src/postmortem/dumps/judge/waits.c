#include "postmortem/dumps/judge/waits.h"

#include "base/text.h"
#include "hotspot/functions.h"
#include "model/idioms.h"
#include "model/idle.h"
#include "postmortem/dumps/native-waits.h"

#define LOCKS "java.util.concurrent.locks."

/* The JDK's frames that carry out a wait are among this many. */
#define WAIT_DEPTH 12

/* Whether one of the innermost Java frames, inside the application's, starts with one of the names. */
static bool is_inside(const struct dump_thread *thread, const char *const *methods)
{
	size_t depth = 0;
	FOREACH (frame, thread->model.frames) {
		if ((*frame)->kind != FRAME_JAVA)
			continue;
		if ((*frame)->origin == ORIGIN_APPLICATION || ++depth > WAIT_DEPTH)
			break;
		if (starts_with_any((*frame)->function, methods))
			return true;
	}
	return false;
}

static bool parks(const char *top)
{
	return starts_with_any(top, STRINGS("sun.misc.Unsafe.park", "jdk.internal.misc.Unsafe.park",
	                                    "java.lang.VirtualThread.park"));
}

static bool is_timed(const struct dump_thread *thread)
{
	if (thread->state)
		return thread->state == DUMP_TIMED_WAITING;
	return is_inside(thread, STRINGS(LOCKS "LockSupport.parkNanos", LOCKS "LockSupport.parkUntil"));
}

static bool parks_for_lock(const struct dump_thread *thread)
{
	if (thread->wanted.class)
		return starts_with_any(thread->wanted.class, STRINGS(LOCKS "Reentrant", LOCKS "StampedLock"));
	return is_inside(thread, STRINGS(LOCKS "Reentrant", LOCKS "StampedLock"));
}

static void set_wait(struct dump_thread *thread, enum wait_kind kind, bool timed)
{
	thread->wait = (struct wait){
		.kind = kind, .object = thread->wanted.class, .address = thread->wanted.id, .timed = timed};
}

static void set_plain_wait(struct dump_thread *thread, enum wait_kind kind, const char *object)
{
	thread->wait = (struct wait){.kind = kind, .object = object, .timed = kind == WAIT_SLEEP};
}

static bool decode_park(struct dump_thread *thread)
{
	if (is_inside(thread, STRINGS(POLLER_POLL)))
		set_plain_wait(thread, WAIT_IO, AWAITED_SOCKET);
	else
		set_wait(thread, parks_for_lock(thread) ? WAIT_JAVA_LOCK : WAIT_PARK, is_timed(thread));
	return true;
}

static bool decode_java_wait(struct dump_thread *thread, const struct frame *top)
{
	if (is_inside(thread, STRINGS("java.lang.Thread.sleep", "java.lang.VMThread.sleep"))) {
		set_plain_wait(thread, WAIT_SLEEP, NULL);
		return true;
	}
	if (top && parks(top->function))
		return decode_park(thread);
	if (top && frame_is(top, IDIOM_OBJECT_WAIT)) {
		/* Older Android parks in this way, on an object that is none of the program's. */
		if (is_inside(thread, STRINGS("java.lang.Thread.parkFor"))) {
			thread->wanted = (struct dump_lock){0};
			return decode_park(thread);
		}
		bool joins = is_inside(thread, STRINGS("java.lang.Thread.join"));
		set_wait(thread, joins ? WAIT_JOIN : WAIT_OBJECT_WAIT, is_timed(thread));
		return true;
	}
	/* The dump has no frames for it, or none that is known. */
	if (thread->state == DUMP_STATE_UNKNOWN && !thread->wanted.id)
		return false;
	if (thread->wants_to_enter && !thread->state)
		set_wait(thread, WAIT_MONITOR, false);
	else if (starts_with(thread->wanted.class, "java.util.concurrent.") || !thread->wanted.id)
		return decode_park(thread);
	else
		set_wait(thread, WAIT_OBJECT_WAIT, is_timed(thread));
	return true;
}

/* The JVM calls a thread RUNNABLE while it sleeps in the kernel. */
static bool decode_native_method(struct dump_thread *thread, const struct frame *top)
{
	if (frame_is(top, IDIOM_SLEEPS_IN_VM))
		set_plain_wait(thread, WAIT_CONDVAR, NULL);
	else if (frame_is(top, IDIOM_SLEEPS_FOR_CHILD))
		set_plain_wait(thread, WAIT_CHILD, NULL);
	else if (frame_is(top, IDIOM_SLEEPS_ON_SOCKET))
		set_plain_wait(thread, WAIT_IO, AWAITED_SOCKET);
	else if (frame_is(top, IDIOM_SLEEPS_IN_IO))
		set_plain_wait(thread, WAIT_IO, NULL);
	else
		return false;
	return true;
}

/* jstack can catch a thread that has just won its monitor, and is still called BLOCKED. */
static bool has_just_entered(const struct dump_thread *thread)
{
	return !thread->wanted.id && thread->holds.count && thread->holds.items[0].frame == 0;
}

static bool decode(struct dump_thread *thread)
{
	const struct frame *top = dump_thread_top_java_frame(thread);
	bool runs = thread->state == DUMP_RUNNABLE;
	bool awaits_unnamed_class =
		runs && top && thread->says_object_wait && !frame_is(top, IDIOM_OBJECT_WAIT);
	if (thread->wanted_class || awaits_unnamed_class) {
		set_plain_wait(thread, WAIT_CLASS_INIT, thread->wanted_class);
		return true;
	}
	if (thread->state == DUMP_BLOCKED) {
		/* Thread.dump_to_file does not say which monitor a notified thread wants back. */
		if (top && frame_is(top, IDIOM_OBJECT_WAIT) && !thread->wanted.id && thread->holds.count)
			thread->wanted = thread->holds.items[0].lock;
		set_wait(thread, WAIT_MONITOR, false);
		return !has_just_entered(thread);
	}
	if (!runs && (top || thread->wanted.id) && decode_java_wait(thread, top))
		return true;
	if (streq(thread->model.name, EXIT_WAITER_NAME) && !top) {
		set_plain_wait(thread, WAIT_CONDVAR, NULL);
		return true;
	}
	return (top && decode_native_method(thread, top)) || native_wait_decode(thread);
}

static enum thread_role role_of(const struct dump_thread *thread)
{
	bool has_own_code = false;
	FOREACH (frame, thread->model.frames) {
		if ((*frame)->kind == FRAME_JAVA)
			return ROLE_JAVA;
		has_own_code |= (*frame)->origin == ORIGIN_APPLICATION &&
		                ((*frame)->function || (*frame)->module) &&
		                !frame_is(*frame, IDIOM_PROGRAM_ENTRY);
	}
	if (has_own_code)
		return ROLE_NATIVE;
	return thread->wanted.id || thread->state == DUMP_BLOCKED ? ROLE_JAVA : ROLE_VM;
}

void dump_thread_decode(struct dump_thread *thread)
{
	struct thread *model = &thread->model;
	model->wait = decode(thread) ? &thread->wait : NULL;
	model->role = role_of(thread);

	/* In JSON, Thread.dump_to_file marks virtual threads only from JDK 25 on. */
	size_t count = model->frames.count;
	thread->is_virtual |=
		count && streq(model->frames.items[count - 1]->function, "java.lang.VirtualThread.run");
	thread->is_carrier |= thread_find_frame(model, IDIOM_CARRIES) != NULL;
	if (thread->is_virtual && model->wait && !thread_find_frame(model, IDIOM_PINNED))
		model->state = STATE_UNMOUNTED;
}
