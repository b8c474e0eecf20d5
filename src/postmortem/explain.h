/* The remains of a crash or a hang in, explained reports out. These calls parse untrusted text and ELF files,
 * so make them in a child process, as inspect/inspect.h describes. */
#pragma once

#include "postmortem/dumps/dumps.h"
#include "postmortem/input.h"

/* Explains the first hs_err log in the bytes. The report has the pid and the tids that the log gives, which
 * are those of the JVM's own pid namespace, and one crash finding. `view` may be NULL. */
int explain_hs_err(const char *bytes, size_t size, const struct symbol_options *options,
                   const struct view *view, struct report **ret, struct error *error);

/* The thread dumps of several files are one history, so those are explained together. */
enum dump_handling {
	DUMPS_EXPLAINED,
	DUMPS_LEFT, /* for explain_gather_dumps */
};

/* Recognises a core, hs_err logs, tombstones, thread dumps or JSON reports by their content. */
int explain_file(const struct explain_input *input, enum dump_handling dumps, struct error *error);

/* Adds the file's thread dumps to the set. Whatever is wrong with the file is explain_file's to tell. */
void explain_gather_dumps(const struct explain_input *input, struct dump_set *set);
