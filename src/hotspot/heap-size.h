/* How large the Java heap is and how much of it is in use, which each collector records in its own way. */
#pragma once

#include "hotspot/counters.h"
#include "model/heap.h"

/* Fills in used, max, room and room_used. Those that the JVM does not give stay 0. */
void heap_size_read(struct vm *vm, const struct counters *counters, struct heap_reading *ret);

/* False for an address at which no object can lie. */
bool heap_may_hold(struct vm *vm, uint64_t address);
