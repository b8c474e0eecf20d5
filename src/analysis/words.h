/* The pieces that summaries are made of. */
#pragma once

#include "analysis/analysis.h"

/* A target's text, cut to a length that leaves room for the rest. */
const char *word_clipped(struct arena *arena, const char *text);
const char *word_name(struct arena *arena, const struct thread *thread);
const char *word_thread(struct arena *arena, const struct observed *observed);
/* "a", "b" and 3 more */
const char *word_threads(struct arena *arena, const struct observed_vector *threads, size_t limit);
/* "io tcp 10.0.0.7:5432", and the same with the wait's detail. */
const char *word_awaited(struct arena *arena, const struct wait *wait);
const char *word_wait(struct arena *arena, const struct wait *wait);
/* " in Main.query": the application's innermost frame, from frame `first` outwards; or "". */
const char *word_place(struct arena *arena, const struct thread *thread, size_t first);
const char *word_span(struct arena *arena, uint64_t span_us);
/* "waits" or "wait" */
const char *word_waits(size_t threads);
/* The text, and then who is blocked, if any are. */
const char *word_with_blocked(struct arena *arena, const char *text, const struct observed_vector *blocked);
