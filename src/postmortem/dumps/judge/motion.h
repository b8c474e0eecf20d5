/* What each thread did from one dump to the next, in the terms of the analysis of a live process. */
#pragma once

#include "analysis/analysis.h"
#include "postmortem/dumps/judge/history.h"

/* Each of an analysis's threads is one of these. */
struct followed {
	struct observed observed;
	const struct dump_thread *last;
	struct thread_age age;
};

static inline const struct dump_thread *dump_thread_of(const struct observed *observed)
{
	return ((const struct followed *)observed)->last;
}

/* Adds the last dump's threads to the analysis and to its report, and sets the window: the latest dumps that
 * together can show a stall, if there are such. */
void motion_follow(struct analysis *analysis, const struct history *history);

/* "; none moved between the last dumps" if each stood still through the window, else "". */
const char *motion_word_stillness(const struct analysis *analysis, const struct observed_vector *threads);
