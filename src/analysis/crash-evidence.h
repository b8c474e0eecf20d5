/* What each rule of advice for a crash is given. A rule returns NULL unless the evidence fits it. */
#pragma once

#include "analysis/crash-stack.h"

/* The kernel maps nothing below this by default (vm.mmap_min_addr). */
#define NEAR_NULL (64 * KIB)

struct crash_evidence {
	struct report *report;
	const struct crash *crash;
	const struct crashed_stack *stack;
	const char *tool; /* how to find a memory error on that platform */
};

#define advise(evidence, ...) arena_printf(&(evidence)->report->arena, __VA_ARGS__)

/* An exception on Windows counts as the signal that Linux would have sent. */
bool evidence_is_signal(const struct crash_evidence *evidence, const char *name);
bool evidence_has_address(const struct crash_evidence *evidence);
bool evidence_is_near_null(const struct crash_evidence *evidence);
/* Whether the allocator found it so. */
bool evidence_shows_damaged_heap(const struct crash_evidence *evidence);
