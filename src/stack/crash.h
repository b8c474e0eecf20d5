/* Recognises a thread that has crashed and not died. */
#pragma once

#include <signal.h>

#include "stack/snapshot.h"

/* What tells one crash from the next. All is 0 for a thread that is in none. */
struct crash_signs {
	uint64_t mark;   /* the same for as long as the thread stays in that crash */
	bool may_return; /* the only sign of it is a signal handler, which may yet deal with the fault */
	uint64_t locals; /* then, a hash of the stack of the code that faulted */
};
struct crash_signs crash_signs(struct snapshot *snapshot, const struct snapshot_thread *thread);

/* If not, no thread with the same frames is in a crash. */
bool crash_may_show_in_frames(struct snapshot *snapshot, const struct snapshot_thread *thread);

/* The details, in the report's arena; NULL if it is in no crash. */
struct crash *crash_read(struct snapshot *snapshot, const struct snapshot_thread *thread);

/* The same for the thread that took a core's last signal, which is no crash if another process sent it. */
struct crash *crash_from_signal(struct snapshot *snapshot, const struct snapshot_thread *thread,
                                const siginfo_t *info);
