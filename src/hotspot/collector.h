/* The garbage collector's own figures. */
#pragma once

#include "hotspot/vm.h"
#include "model/heap.h"

/* Returns false if the JVM gives none. */
bool collector_read(struct vm *vm, struct heap_reading *ret);
