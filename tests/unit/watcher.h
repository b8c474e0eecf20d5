/* A tracker on a made-up clock: a pass each second, and a threshold of ten. */
#pragma once

#include <sys/syscall.h>

#include "daemon/watch/tracker.h"

#define THRESHOLD 10

static const struct task_syscall untimed_wait = {SYS_futex, {0x100}, .sp = 0x7000, .pc = 0x10};
static const struct task_syscall timed_wait = {SYS_futex, {0x200, 0, 0, 0x7100}, .sp = 0x7100, .pc = 0x10};
static const struct task_syscall running = {SYSCALL_RUNNING};

static inline void tracker_release(struct tracker *tracker)
{
	free(tracker->threads.items);
}

static inline void pass(struct tracker *tracker, unsigned count)
{
	while (count--)
		tracker_advance(tracker, tracker->passed_at + SEC, SEC);
}

/* A pass in which the thread has run for that long, and is then found in that call. */
static inline void wake(struct tracker *tracker, pid_t tid, uint64_t cpu_us, const struct task_syscall *call)
{
	pass(tracker, 1);
	struct tracked_thread *thread = tracker_find(tracker, tid);
	struct task_schedstat counters = {thread->counters.cpu_ns + cpu_us * 1000, thread->counters.runs + 1};
	tracker_observe(tracker, thread, &counters, call);
}

/* Threads 1 to `count`, all in one call. */
static inline struct tracker tracker_with(pid_t count, const struct task_syscall *call)
{
	struct tracker tracker = {.threshold_us = THRESHOLD * SEC};
	pass(&tracker, 1);
	for (pid_t tid = 1; tid <= count; tid++) {
		struct tracked_thread *thread =
			VECTOR_ADD(&tracker.threads, (struct tracked_thread){tid, -1});
		tracker_observe(&tracker, thread, &(struct task_schedstat){0}, call);
	}
	return tracker;
}

#define TRACKER(count, call) _cleanup_(tracker_release) struct tracker tracker = tracker_with(count, call)
