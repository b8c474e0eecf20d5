/* What one thread did over a series of looks. */
#pragma once

#include "model/report.h"
#include "model/sign.h"

/* A thread that is ready to run is starved if it gets less than this share of a CPU. */
#define STARVED_PERCENT 5

/* Hashes of a stack that leave out where in its innermost function the thread is. 0 if unknown. */
struct place {
	uint64_t here;
	uint64_t caller; /* what `here` would be once that function had returned */
};

struct sample {
	uint64_t time_us;
	uint64_t runs, cpu_ns, queued_ns;
	uint64_t io_bytes;
	bool has_io;
	bool is_from_dump;    /* a saved one, which says nothing of the data that it moves */
	bool lacks_counters;  /* so only another stack shows that it ran */
	bool runnable;        /* on a CPU, or waiting for one */
	bool awaited_in_vain; /* the look waited long for it to get a CPU */
	bool waits, exiting;
	struct wait wait;
	uint64_t lock_identity;  /* tells one lock from another over time; 0 if a collector moves it */
	uint64_t lock_epoch;     /* if not 0, changes whenever the lock is released */
	uint64_t wait_turn;      /* if not 0, changes whenever a thread starts a new wait on the object */
	uint64_t wait_limit_us;  /* the timeout of a wait for I/O, or 0 */
	uint64_t exit_address;   /* where it gets to once a wait that it spins in ends */
	unsigned exits;          /* changes whenever it has been there */
	uint64_t crash_mark;     /* not 0 in a crash, and the same for as long as that lasts */
	uint64_t crash_locals;   /* a hash of the stack of the code that faulted */
	bool handler_may_return; /* only a handler shows the crash, and it has not begun to end the process */
	struct sign sign;
	const struct frame *const *frames; /* of a thread that runs, innermost first */
	size_t frame_count;
	struct place place;
};

/* A zeroed one has no samples. */
struct activity {
	struct sample first, last;
	unsigned samples, runnable_samples;
	bool denied_cpu;    /* runnable in the last two samples, with no CPU time between them */
	uint64_t queued_us; /* how long it is known to have waited for a CPU */
	uint64_t crash_start_us, crash_start_cpu_ns; /* as of the first sample with the last crash mark */
	bool wait_changed, turn_changed, crash_changed, moved;
	uint64_t spin_lock;     /* the last that it was seen to spin on, or 0 */
	bool left_spin;         /* and some sample shows it elsewhere */
	uint64_t latest_cpu_ns; /* between the last two samples */
	bool repeated; /* the last two samples agree on the wait, its owner, its timeout and the crash */
	pid_t owner;   /* the last that was known */
	struct place place;
	uint64_t io_start, bytes_moved;
	bool has_io;
	uint64_t signal_runs;   /* how often a profiler's signals woke every thread */
	unsigned sign_samples;  /* how many in a row, up to the last, have had its sign with the same mark */
	uint64_t sign_start_us; /* the time of the first of those */
	size_t lasting_calls;   /* how many of its outermost frames were in every sample, if it ran in all */
};

/* What a watcher saw of the thread before the first look. */
struct thread_age {
	pid_t tid;
	uint64_t still_us;  /* in one place at every sample, though it may have woken; or running at each */
	uint64_t asleep_us; /* has not run at all */
	uint64_t quiet_us;  /* has read and written nothing */
	bool nominated;     /* it is a reason for this inspection */
	bool surveyed; /* it has run since the last inspection, or that one asked for another look at it */
	bool reported; /* it is part of a hang already reported, so its age is not in question */
	bool sleeps;   /* its place is a wait, though it may wake there to check */
};

void activity_add(struct activity *activity, const struct sample *sample);

uint64_t activity_span_us(const struct activity *activity);
uint64_t activity_runs(const struct activity *activity);
/* Whether it ran for anything but those signals. */
bool activity_ran(const struct activity *activity);
unsigned activity_cpu_percent(const struct activity *activity);
/* Whether it stayed in one wait that it polls or spins in, so that what it ran was no work. */
bool activity_only_polls(const struct activity *activity);
/* Whether it stayed in one wait, and woke at most to try again: it neither computed nor moved data. */
bool activity_only_waits(const struct activity *activity);
/* Whether it wanted a CPU nearly all of the time, and got a fair share. */
bool activity_is_busy(const struct activity *activity);
/* Whether it was ready to run, and got next to no CPU. */
bool activity_is_starved(const struct activity *activity);
/* The same for a thread that is not known to hold anything up, which takes two signs that agree. Among
 * thousands, some are caught awake twice by chance, and some wake so often that short waits add up. */
bool activity_is_surely_starved(const struct activity *activity);
/* Whether it woke more often than a thread does that only checks a monitor which stays held. */
bool activity_was_woken(const struct activity *activity);

/* `age` may be NULL. What it says of the last `recent_us` counts as well. */
enum progress activity_progress(const struct activity *activity, const struct thread_age *age,
                                uint64_t recent_us);
