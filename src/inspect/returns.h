/* Whether a thread has returned from a call that waits for a GPU. A healthy thread is caught in the same call
 * at every look, and a driver that spins uses a whole CPU either way. */
#pragma once

#include "capture/perf.h"
#include "stack/snapshot.h"

/* One thread's. A zeroed one watches nothing. */
struct return_watch {
	struct return_point point;
	struct tripwire tripwire;
	uint64_t cpu_ns; /* the thread's, when the watch began */
	bool has_returned, is_in_doubt;
};

struct returns {
	bool may_use_perf;
	bool may_poll; /* which takes a CPU for as long as the window lasts */
	VECTOR(struct return_watch *) watches;
	uint64_t polled_us, polled_cpu_us;
};

/* Call it for each thread whose wait was just decoded. It changes the lock_epoch of a wait for a GPU once the
 * call has returned. */
void returns_follow(struct returns *returns, struct return_watch *watch, struct snapshot_thread *thread);

/* Passes the time until then, on the monotonic clock. */
void returns_wait_until(struct returns *returns, struct memory *memory, uint64_t until_us);

/* How many threads may have stayed in their calls, though nothing could show it. */
size_t returns_count_doubts(const struct returns *returns);

void returns_done(struct returns *returns);
