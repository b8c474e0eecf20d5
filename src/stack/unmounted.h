/* An unmounted virtual thread as a thread of the snapshot. */
#pragma once

#include "stack/snapshot.h"

/* Makes a zeroed thread stand for one of the list. `room` must last for as long as the thread does. */
void unmounted_thread_init(struct snapshot_thread *thread, struct unmounted_thread *room,
                           const struct virtual_thread *listed);

/* Reads as much as a decoder needs to find an owner. Returns false if it is mounted or has ended. */
bool unmounted_take_state(struct snapshot *snapshot, struct snapshot_thread *thread);
/* After that, gives it its name and its stack. */
void unmounted_take_stack(struct snapshot *snapshot, struct snapshot_thread *thread);

/* Whether its stack shows that it waits for a descriptor. */
bool unmounted_awaits_poller(const struct snapshot_thread *thread);
