/* The remains of a crash in, explained reports out. These calls parse untrusted text and ELF files, so make
 * them in a child process, as inspect/inspect.h describes. */
#pragma once

#include "inspect/inspect.h"

/* For a log or JSON file. Cores have no limit. */
#define EXPLAIN_SIZE_MAX (256 * MIB)

/* Explains the first hs_err log in the bytes. The report has the pid and the tids that the log gives, which
 * are those of the JVM's own pid namespace, and one crash finding. `view` may be NULL. */
int explain_hs_err(const char *bytes, size_t size, const struct symbol_options *options,
                   const struct view *view, struct report **ret, struct error *error);

struct explain_input {
	int fd;           /* a regular file, which is read from its start */
	const char *name; /* for messages */
	const char *path; /* NULL for standard input */
	const struct inspect_options *options;
	/* Called with each report, which is freed afterwards. */
	void (*emit)(void *context, struct report *report);
	void *context;
};

/* Recognises a core, hs_err logs, tombstones or JSON reports by their content. */
int explain_file(const struct explain_input *input, struct error *error);
