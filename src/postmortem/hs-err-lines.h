/* The lines of an hs_err log as the JVM wrote them: without a logger's prefix, and whole again if a mail
 * program has wrapped them. */
#pragma once

#include "model/report.h"
#include "postmortem/lines.h"

enum wrapping {
	NOT_WRAPPED,
	WRAPPED_AT_SPACES,
	WRAPPED_IN_WORDS, /* these stay apart, since nothing shows where there was a space */
};

struct hs_err_lines {
	const struct lines *all;
	struct line_prefix prefix;
	enum wrapping wrapping;
	struct arena *arena; /* for those that are joined */
};

/* For the log whose line number `start` says what happened, from `error` on. */
struct hs_err_lines hs_err_lines_at(const struct lines *all, size_t start, const char *error,
                                    struct arena *arena);

/* Returns the line at *index, and moves that past it. */
const char *hs_err_take_line(const struct hs_err_lines *lines, size_t *index);

/* Says what was done to the log, and the cure. */
void hs_err_warn_of_wrapping(const struct hs_err_lines *lines, const char *error, struct report *report);

/* Whether the log whose error is at `start` has its last line first. */
bool hs_err_is_reversed(const struct lines *all, size_t start);
