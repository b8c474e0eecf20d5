/* Lines that mail or a debugger has broken in two, or whose quotes a word processor has curled. */
#pragma once

#include "postmortem/lines.h"

struct line_cursor {
	const struct lines *lines;
	size_t next;
	struct line_prefix prefix;
	char *mended; /* the caller frees it */
};

/* The line that many after the last that was taken, without its prefix; "" past the end. */
const char *line_ahead(const struct line_cursor *cursor, size_t distance);

/* Takes the lines that go on from the last one, which is given without its prefix. Returns them all as one,
 * which is valid until the next call. */
const char *line_mended(struct line_cursor *cursor, const char *line);
