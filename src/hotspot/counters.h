/* The performance counters that jstat shows. A JVM has none under -XX:-UsePerfData. */
#pragma once

#include "hotspot/vm.h"

struct counters {
	struct map values; /* from the hash of a name */
};

/* Reads those that are numbers, all at one instant. Returns false if there are none. */
bool counters_read(struct vm *vm, struct counters *ret);
void counters_done(struct counters *counters);

/* 0 if there is no such counter. */
uint64_t counter_value(const struct counters *counters, const char *name);
/* A counter of time. */
uint64_t counter_us(const struct counters *counters, const char *name);
