/* The unmounted virtual threads that an inspection samples in each look, as it does the kernel's threads. */
#pragma once

#include "inspect/inspection.h"

/* Lists the virtual threads, and follows those that matter from now on. */
void follow_virtual_threads(struct inspection *inspection);

/* Takes each of them. One that is mounted leaves the snapshot for the time being. Call inspection_tidy next.
 */
void follow_take(struct inspection *inspection);

/* After a look's waits are known, gives a watcher's suspects their ages. */
void follow_note_ages(struct inspection *inspection);

/* Whether the unmounted threads in focus have stayed in their waits since they were taken, and the Java locks
 * that any thread in focus wants have kept their owners. Adds the tids of those for which this fails. */
void follow_recheck(struct inspection *inspection, const struct tid_set *focus, struct tid_set *moved);
