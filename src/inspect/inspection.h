/* An inspection joins a snapshot's threads to their analysis, for a live process and a core file alike. */
#pragma once

#include "analysis/analysis.h"
#include "arch/arch.h"
#include "capture/kernel.h"
#include "inspect/exits.h"
#include "inspect/inspect.h"
#include "inspect/stop-risk.h"
#include "inspect/trace.h"
#include "stack/lock-call.h"

/* As inspect/sleepers.c keeps it. */
struct sleeper {
	struct lock_call call;
	struct saved_thread saved; /* no register is known unless a stop found it in that call */
};

struct inspected {
	struct snapshot_thread thread; /* first, since the snapshot points to it */
	struct observed observed;
	uint64_t taken_at; /* when the thread was last known to be as `thread` has it; 0 if never */
	uint64_t io_bytes;
	bool has_io;
	bool awaited_in_vain; /* the look that took it waited long for it to get a CPU */
	bool fresh;           /* taken, and not yet sampled */
	bool gone, was_sampled, was_stopped;
	struct stop_risk stop_risk;
	struct sleeper *sleeper; /* NULL until it is judged */
	struct exit_watch exit_watch;
	bool may_spin; /* so its stack is wanted even in a look that leaves other running threads alone */
	bool may_loop; /* the same, but only from a sample: it is not worth a stop */
	/* Only of an unmounted thread, which a watcher's samples do not reach. */
	struct trace trace;
	struct thread_age own_age;
};

VECTOR_TYPE(inspected_vector, struct inspected *);

/* Whether a watcher asked about it. */
static inline bool inspected_is_nominated(const struct inspected *thread)
{
	return thread->observed.age && thread->observed.age->nominated;
}

/* Whether a watcher asked about it for having been in one wait for long. */
static inline bool inspected_is_known_sleeper(const struct inspected *thread)
{
	return inspected_is_nominated(thread) && thread->observed.age->sleeps;
}

static inline bool inspected_is_in(const struct inspected *thread, const struct tid_set *set)
{
	return tid_set_has(set, thread->thread.model.tid);
}

struct inspection {
	struct snapshot snapshot;
	struct analysis analysis;
	struct exit_watches exits;
	struct known_sockets last_sockets; /* as the last sample read them, which takes milliseconds */
	bool frozen;
	/* Unmounted threads, as in follow.h. Those that are not `gone` are in the snapshot too. */
	VECTOR(struct inspected *) followed;
	struct tid_set followed_tids;
};

#define FOREACH_WITH_UNMOUNTED(each, inspection)                                                          \
	for (struct inspected **slot_ = (struct inspected **)(inspection)->snapshot.threads.items, *each; \
	     slot_ &&                                                                                     \
	     slot_ < (struct inspected **)(inspection)->snapshot.threads.items +                          \
	                     (inspection)->snapshot.threads.count &&                                      \
	     (each = *slot_);                                                                             \
	     slot_++)

/* Only the threads that the kernel knows. */
#define FOREACH_INSPECTED(each, inspection)       \
	FOREACH_WITH_UNMOUNTED (each, inspection) \
		if (each->thread.unmounted) {     \
		} else

void inspection_init(struct inspection *inspection, struct target *target,
                     const struct inspect_options *options, struct report *report);
void inspection_done(struct inspection *inspection);

struct inspected *inspection_add(struct inspection *inspection, pid_t tid, pid_t inner_tid);
/* Call after threads were added or have gone. */
void inspection_tidy(struct inspection *inspection);

/* Returns false if the stack could not be walked to its end. */
bool inspection_take(struct inspection *inspection, struct inspected *thread, struct thread_copy *copy);
/* Decodes the waits of the fresh threads, and adds a sample to each. */
void inspection_sample(struct inspection *inspection, const struct tid_set *focus);

/* Names the JVM and the libc, and says what in them jhang cannot read. */
void inspection_identify(struct inspection *inspection);
/* Gives the report its threads and findings. */
void inspection_conclude(struct inspection *inspection);
