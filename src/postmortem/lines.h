/* Text as people save and paste it, made into plain lines. */
#pragma once

#include "base/vector.h"

#define LINE_LENGTH_MAX MIB
#define LINE_COUNT_MAX (16 * MIB)

VECTOR_TYPE(lines, const char *);

/* A NUL-terminated copy without byte order marks, in UTF-8 if the bytes are UTF-16, and unwrapped as
 * unwrap/unwrap.h says. The caller frees it. */
char *text_decode(const char *bytes, size_t size, size_t *ret_size);
/* The same for bytes from malloc that end in a NUL, which it may replace. */
void text_decode_in_place(char **text, size_t *size);

/* Cuts the text up in place. The lines have no colour codes, indentation or quoting, and only plain spaces.
 * Empty ones are left out. Returns -E2BIG if there are too many. */
int text_split(char *text, size_t size, struct lines *lines);

/* Whether it looks like a whole one. Nearly every line of a large dump does, and needs no other test. */
bool line_is_java_frame(const char *line);

/* What a logger put before each line, such as "Dec 25 09:30:00 host java[4242]: ". */
struct line_prefix {
	const char *sample;
	size_t length;
};

/* The line after a prefix of the same shape as the sample, or all of it if it has none. A huge sample
 * counts as none. */
const char *skip_prefix(const struct line_prefix *prefix, const char *line);
