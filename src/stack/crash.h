/* Recognises a thread that has crashed and not died. */
#pragma once

#include <signal.h>

#include "stack/snapshot.h"

/* A value that is the same for as long as the thread stays in that crash, or 0 if it is in none.
 * `ret_may_return` is set if the only sign of it is a signal handler, which may yet deal with the fault. */
uint64_t crash_mark(struct snapshot *snapshot, const struct snapshot_thread *thread, bool *ret_may_return);

/* The details, in the report's arena; NULL if it is in no crash. */
struct crash *crash_read(struct snapshot *snapshot, const struct snapshot_thread *thread);

/* The same for the thread that took a core's last signal, which is no crash if another process sent it. */
struct crash *crash_from_signal(struct snapshot *snapshot, const struct snapshot_thread *thread,
                                const siginfo_t *info);
