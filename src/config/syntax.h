/* The lines of a configuration file: comments, continuations, headers and assignments. It knows no key. */
#pragma once

#include "base/macros.h"

struct line_reader {
	char *text, *rest;
	unsigned lines_read;
};

/* Returns -EINVAL for what is no text, which then reads as empty. */
int line_reader_start(struct line_reader *ret, const char *bytes, size_t size);
void line_reader_done(struct line_reader *reader);

/* The next line that is neither blank nor a comment, joined with those that continue it, or NULL. The number
 * is that of its first part. */
char *line_reader_next(struct line_reader *reader, unsigned *ret_number);

/* These cut the text up in place. */

/* What stands between the brackets of a line that begins with "[", or NULL if the line is malformed. */
char *split_header(char *line);
/* Returns false, and leaves the line whole, if it is no assignment. */
bool split_assignment(char *line, char **ret_key, char **ret_value);
char *trim_spaces(char *text);
