/* Reads jhang's entries back from the journal. Anyone can write an entry with jhang's fields, so only those
 * that journald marked as coming from root or from our own user are read. */
#pragma once

#include "base/log.h"
#include "base/vector.h"
#include "model/report.h"

struct journal_query {
	const char *directory;
	VECTOR(const char *) files;  /* patterns */
	bool merge;                  /* other hosts' journals too */
	uint64_t since_us, until_us; /* 0 for no bound */
};

/* The strings are valid UTF-8 or NULL, and may hold control characters. */
struct journal_entry {
	uint64_t time_us;
	pid_t pid;
	unsigned count; /* how many equal crashes it stands for, or 0 for only its own */
	const char *kind, *id, *fingerprint, *summary, *unit, *main_class, *exe;
	struct placement place;
};

struct journal_reader;

int journal_reader_open(const struct journal_query *query, struct journal_reader **ret, struct error *error);
void journal_reader_free(struct journal_reader *reader);
DEFINE_CLEANUP(struct journal_reader *, journal_reader_free)

/* Steps from the newest entry to the oldest. Returns 1, or 0 at the end. Entries last as long as the reader.
 */
int journal_reader_next(struct journal_reader *reader, struct journal_entry *ret, struct error *error);

/* The report in the entry last stepped to. */
int journal_reader_report(struct journal_reader *reader, struct report **ret, struct error *error);
