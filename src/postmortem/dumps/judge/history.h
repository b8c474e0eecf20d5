/* The dumps of one process in one format, in the order in which they were taken. */
#pragma once

#include "base/timespan.h"
#include "postmortem/dumps/dump.h"

/* A wait that has not outlasted this is no stall. Most dumps give their time to the second only. */
#define STALL_SPAN_MIN_US (2 * SEC)

struct history {
	struct dump_vector dumps;
	bool has_times;

	bool dropped_last;      /* it was cut short, or held only some of the threads */
	size_t dropped_copies;  /* of dumps that were given twice */
	bool has_native_stacks; /* from another history, which is then marked as joined */
	bool is_joined;
};
VECTOR_TYPE(histories, struct history);

/* Sorts the set's dumps into histories, in the order in which each first appears. The dumps must have their
 * owners. */
void histories_gather(struct histories *histories, const struct dump_set *set);
void histories_done(struct histories *histories);

static inline struct dump *history_last(const struct history *history)
{
	return history->dumps.items[history->dumps.count - 1];
}

/* From that dump to the last. 0 if the history has no times. */
uint64_t history_time_since(const struct history *history, size_t index);
