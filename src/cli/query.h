/* What 'list' and 'info' share: the options and operands that choose journal entries. */
#pragma once

#include "cli/options.h"
#include "journal/read.h"

/* Enough to be unique, and too long to be taken for a pid. */
#define ID_SHOWN 12

enum {
	OPTION_FILE = OPTION_OWN,
	OPTION_AFTER_QUERY,
};

// clang-format off
#define QUERY_SHORT_OPTIONS "S:U:n:1D:m"
#define QUERY_OPTIONS \
	{"since", required_argument, NULL, 'S'}, \
	{"until", required_argument, NULL, 'U'}, \
	{"lines", required_argument, NULL, 'n'}, \
	{"directory", required_argument, NULL, 'D'}, \
	{"file", required_argument, NULL, OPTION_FILE}, \
	{"merge", no_argument, NULL, 'm'}
#define QUERY_HELP \
	"A MATCH is a report's id or its start, a pid, a fingerprint, a main class, a unit,\n" \
	"a container, a pod, a namespace, or host=NAME.\n\n" \
	"Options:\n" \
	"  -S --since=TIME       From then on: \"2026-12-25 09:30\", yesterday, -2h\n" \
	"  -U --until=TIME       Up to then\n" \
	"  -n --lines=N          Only the newest N\n" \
	"  -m --merge            Read other hosts' journals too\n" \
	"  -D --directory=DIR    Read the journal files in DIR\n" \
	"     --file=FILE        Read this journal file; may be a glob, and be repeated\n"
// clang-format on

struct query {
	struct journal_query journal;
	size_t limit;
	char **matches; /* ends with NULL */
	struct journal_reader *reader;
};
void query_done(struct query *query);

/* As take_output_option. */
void take_query_option(int option, struct query *query);

/* Takes the operands and opens the journal. These two log their own errors. */
int query_start(struct query *query, char **operands);
/* The next older entry that matches. Returns 1, or 0 at the end. */
int query_next(struct query *query, struct journal_entry *ret);

/* Says that nothing was found, and what might be why. Returns the exit status. */
int query_found_nothing(const struct query *query);
