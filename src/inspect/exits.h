/* Whether a thread has left a wait that it spins in, for a GPU or a lock. A healthy thread can be caught in
 * the same wait at every look, and uses a whole CPU either way. */
#pragma once

#include "capture/perf.h"
#include "stack/snapshot.h"

/* A wait as a decoder leaves it. */
struct decoded_wait {
	struct wait wait;
	uint64_t lock_identity, lock_epoch;
	struct unowned_lock unowned;
};

/* One thread's. A zeroed one watches nothing. */
struct exit_watch {
	struct return_point point;
	struct tripwire tripwire;
	struct decoded_wait *last; /* NULL until it is first seen in such a wait */
	uint64_t cpu_ns;           /* the thread's, when the watch began */
	unsigned exits;            /* in how many looks it was found to have left since the last */
	bool is_for_gpu;           /* only such a wait is polled */
	bool was_seen_away, is_in_doubt;
};

struct exit_watches {
	bool may_use_perf;
	bool may_poll; /* which takes a CPU for as long as the window lasts */
	VECTOR(struct exit_watch *) all;
	uint64_t polled_us, polled_cpu_us;
};

/* Call it for each thread whose wait was just decoded. */
void exits_follow(struct exit_watches *watches, struct exit_watch *watch, struct snapshot_thread *thread);

/* Passes the time until then, on the monotonic clock. */
void exits_wait_until(struct exit_watches *watches, struct memory *memory, uint64_t until_us);

/* How many threads may have stayed in their calls for a GPU, though nothing could show it. */
size_t exits_count_doubts(const struct exit_watches *watches);

void exits_done(struct exit_watches *watches);
