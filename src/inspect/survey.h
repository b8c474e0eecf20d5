/* Joins a snapshot's threads to their analysis, for a live process and a core file alike. */
#pragma once

#include "analysis/analysis.h"
#include "inspect/inspect.h"
#include "stack/snapshot.h"

struct surveyed {
	struct snapshot_thread thread; /* first, since the snapshot points to it */
	struct observed observed;
	uint64_t taken_at; /* when the thread was last known to be as `thread` has it; 0 if never */
	uint64_t io_bytes;
	bool has_io;
	bool fresh; /* taken, and not yet sampled */
	bool gone, was_stopped;
	bool has_transferred; /* some look found it in a call that a stop would cut short */
	bool may_spin;        /* so it may be stopped even in a look that stops no other */
};

/* Whether a watcher asked about it for having been in one wait for long. */
static inline bool surveyed_is_known_sleeper(const struct surveyed *thread)
{
	const struct thread_age *age = thread->observed.age;
	return age && age->nominated && age->sleeps;
}

struct survey {
	struct snapshot snapshot;
	struct analysis analysis;
	bool frozen;
};

#define FOREACH_SURVEYED(each, survey)                                                              \
	for (struct surveyed **slot_ = (struct surveyed **)(survey)->snapshot.threads.items, *each; \
	     slot_ &&                                                                               \
	     slot_ < (struct surveyed **)(survey)->snapshot.threads.items +                         \
	                     (survey)->snapshot.threads.count &&                                    \
	     (each = *slot_);                                                                       \
	     slot_++)

void survey_init(struct survey *survey, struct target *target, const struct inspect_options *options,
                 struct report *report);
void survey_done(struct survey *survey);

struct surveyed *survey_add(struct survey *survey, pid_t tid, pid_t inner_tid);
/* Call after threads were added or have gone. */
void survey_tidy(struct survey *survey);

/* Returns false if the stack could not be walked to its end. */
bool survey_take(struct survey *survey, struct surveyed *thread, struct thread_copy *copy);
/* Decodes the waits of the fresh threads, and adds a sample to each. */
void survey_sample(struct survey *survey);

/* Names the JVM and the libc, and says what in them jhang cannot read. */
void survey_identify(struct survey *survey);
/* Gives the report its threads and findings. */
void survey_conclude(struct survey *survey);
