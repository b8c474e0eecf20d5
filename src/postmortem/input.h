/* A file that a user has handed in. */
#pragma once

#include "inspect/inspect.h"

/* For a log, a dump or a JSON file. Cores have no limit. */
#define EXPLAIN_SIZE_MAX (256 * MIB)

struct explain_input {
	int fd;           /* a regular file, which other processes may read at the same time */
	const char *name; /* for messages */
	const char *path; /* NULL for standard input */
	const struct inspect_options *options;
	/* Called with each report, which is freed afterwards. */
	void (*emit)(void *context, struct report *report);
	void *context;
};

bool input_is_core(const struct explain_input *input);

/* All of it, as text_decode gives it. Other binary files are refused by name. */
int input_read_text(const struct explain_input *input, char **ret, size_t *ret_size, struct error *error);
