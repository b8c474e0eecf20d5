/* Keeps the size of a JVM's heap at hand, for the report on its death. Every inspection reads it. Between
 * them a child does, when the JVM is found and whenever its resident size has changed much. */
#pragma once

#include "daemon/common/worker.h"
#include "daemon/watch/ending.h"

/* A zeroed one has read nothing. */
struct heap_gauge {
	struct heap_note note;
	pid_t pid;
	uint64_t resident; /* when the last child was started */
	unsigned tries;
	struct worker *worker;
};

bool heap_gauge_is_due(const struct heap_gauge *gauge, uint64_t resident);
void heap_gauge_start(struct heap_gauge *gauge, struct workers *workers, pid_t pid, uint64_t resident);
void heap_gauge_take_digest(struct heap_gauge *gauge, const struct digest *digest);
void heap_gauge_done(struct heap_gauge *gauge);
