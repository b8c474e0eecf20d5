/* Tasks that wait for their time, in a binary heap with the earliest first. */
#pragma once

#include "hotspot/classes.h"

struct schedule {
	uint64_t array;
	size_t first, count; /* the heap's place in the array */
	int64_t (*time_of)(struct vm *vm, uint64_t task);
};

/* Appends those whose time has come. The others cost nothing, however many they are. */
void schedule_list_due(struct vm *vm, const struct schedule *schedule, int64_t now,
                       struct address_vector *due);
void schedule_list_all(struct vm *vm, const struct schedule *schedule, struct address_vector *tasks);
