#pragma once

#include "stack/snapshot.h"

/* Whether a running thread, which was not stopped, looks stuck in pthread_spin_lock: its stack holds the
 * return address of such a call, and does not change. Only a stop can prove it. */
bool spin_is_likely(struct snapshot *snapshot, const struct snapshot_thread *thread);
