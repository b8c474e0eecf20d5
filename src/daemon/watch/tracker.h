/* How long each thread of one process has been still, and which of them deserve an inspection. No I/O. */
#pragma once

#include "inspect/inspect.h"

/* All times are on the tracker's own clock, which leaves out whatever it did not see. */
struct tracked_thread {
	pid_t tid;
	int schedstat_fd; /* the sampler's; -1 if none is kept */
	struct task_schedstat counters;
	uint64_t site; /* a hash of sp, pc and call where it was last blocked, or a mark for running */
	long call;
	uint64_t object; /* the call's first argument: a futex or a descriptor */
	uint64_t io_bytes;
	uint64_t still_since, ran_at, io_at, judged_at;
	uint64_t idle_sites[3]; /* where it was last judged harmless */
	uint64_t recheck_at;    /* 0 unless the last inspection left it undecided */
	uint64_t state_read_at;
	unsigned hang; /* the serial of the hang that it is part of, until it moves */
	uint8_t rechecks, running_samples;
	bool open_ended; /* its wait ends only when somebody else acts */
	bool nominated;
};

struct tracker {
	VECTOR(struct tracked_thread) threads; /* by ascending tid */
	uint64_t threshold_us;
	uint64_t now, step; /* step: the real time between the last two passes */
	uint64_t passed_at; /* the real time of the last pass */
	uint64_t swept_at, nominated_at, thread_ended_at;
};

/* Begins a pass of samples. A pass that comes late counts as one interval. */
void tracker_advance(struct tracker *tracker, uint64_t real_now, uint64_t interval_us);
/* Forgets for how long threads were still, because something outside held them. */
void tracker_restart_ages(struct tracker *tracker);
/* Makes every still thread a suspect again. */
void tracker_forget_judgements(struct tracker *tracker);

struct tracked_thread *tracker_find(const struct tracker *tracker, pid_t tid);

/* Whether these counters leave it open where the thread is. If so, tracker_observe must follow. */
bool tracker_needs_look(const struct tracked_thread *thread, const struct task_schedstat *counters);
void tracker_observe(struct tracker *tracker, struct tracked_thread *thread,
                     const struct task_schedstat *counters, const struct task_syscall *call);

/* True once in each sleep that lasts a threshold: the time to see whether it is an uninterruptible one. */
bool tracker_needs_state(struct tracker *tracker, struct tracked_thread *thread);

bool tracker_has_suspect(const struct tracker *tracker);
/* Marks the suspects, and the threads of known hangs, for an inspection that starts now. */
void tracker_nominate(struct tracker *tracker);
void tracker_history(const struct tracker *tracker, struct inspect_history *ret);
/* Ends that inspection. Call it after hangs have claimed their threads. */
void tracker_judge(struct tracker *tracker, const struct tid_list *undecided);

/* A threshold, doubled for each earlier try, up to the period of the safety net. */
uint64_t tracker_backoff(const struct tracker *tracker, unsigned tries);
