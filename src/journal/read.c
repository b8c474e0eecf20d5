#include "journal/read.h"

#include <glob.h>
#include <limits.h>
#include <systemd/sd-journal.h>

#include "base/text.h"
#include "base/utf8.h"
#include "journal/kinds.h"
#include "report/json-read.h"

#define SHORT_FIELD_MAX 4096

struct journal_reader {
	sd_journal *journal;
	uint64_t since_us, until_us;
	struct arena arena;
};

static int open_files(const struct journal_query *query, sd_journal **ret, struct error *error)
{
	_cleanup_(globfree) glob_t found = {0};
	FOREACH (pattern, query->files)
		if (glob(*pattern, GLOB_NOCHECK | (found.gl_pathc ? GLOB_APPEND : 0), NULL, &found) != 0)
			out_of_memory();
	int r = sd_journal_open_files(ret, (const char **)found.gl_pathv, 0);
	if (r >= 0)
		return r;

	for (size_t i = 0; i < found.gl_pathc; i++)
		if (access(found.gl_pathv[i], R_OK) < 0)
			return error_set(error, r, "cannot read %s: %m", found.gl_pathv[i]);
	const char *name = found.gl_pathc == 1 ? found.gl_pathv[0] : "one of the files";
	if (r == -EISDIR)
		return error_set(error, r, "%s is a directory: use -D for those", name);
	return error_set(error, r, "%s cannot be read as a journal (%s): --file takes a *.journal file", name,
	                 strerror(-r));
}

static int open_journal(const struct journal_query *query, sd_journal **ret, struct error *error)
{
	if (query->files.count)
		return open_files(query, ret, error);
	int r = query->directory ? sd_journal_open_directory(ret, query->directory, 0)
	                         : sd_journal_open(ret, query->merge ? 0 : SD_JOURNAL_LOCAL_ONLY);
	if (r < 0)
		return error_set(error, r, "cannot open %s: %s", query->directory ?: "the journal",
		                 strerror(-r));
	return 0;
}

/* Matches on one field are alternatives, and those on different fields must all hold. */
static int match_trusted_entries(struct journal_reader *reader)
{
	struct arena *arena = &reader->arena;
	int r = sd_journal_add_match(reader->journal, "_UID=0", 0);
	if (r >= 0)
		r = sd_journal_add_match(reader->journal, arena_printf(arena, "_UID=%u", getuid()), 0);
	for (const struct entry_kind *kind = entry_kinds; kind->name && r >= 0; kind++)
		r = sd_journal_add_match(reader->journal,
		                         arena_printf(arena, "MESSAGE_ID=%s", kind->message_id), 0);
	return r;
}

int journal_reader_open(const struct journal_query *query, struct journal_reader **ret, struct error *error)
{
	_cleanup_(journal_reader_freep) struct journal_reader *reader = xcalloc(1, sizeof(*reader));
	reader->since_us = query->since_us;
	reader->until_us = query->until_us ?: UINT64_MAX;
	int r = open_journal(query, &reader->journal, error);
	if (r < 0)
		return r;
	/* By default a large field may come back cut. */
	if ((r = sd_journal_set_data_threshold(reader->journal, 0)) < 0 ||
	    (r = match_trusted_entries(reader)) < 0 || (r = sd_journal_seek_tail(reader->journal)) < 0)
		return error_set(error, r, "cannot search the journal: %s", strerror(-r));
	*ret = TAKE_PTR(reader);
	return 0;
}

void journal_reader_free(struct journal_reader *reader)
{
	sd_journal_close(reader->journal);
	arena_done(&reader->arena);
	free(reader);
}

/* The bytes last until the next read. */
static const char *raw_field(struct journal_reader *reader, const char *name, size_t *ret_size)
{
	const void *data;
	size_t size, skipped = strlen(name) + 1;
	if (sd_journal_get_data(reader->journal, name, &data, &size) < 0 || size < skipped)
		return NULL;
	*ret_size = size - skipped;
	return (const char *)data + skipped;
}

static const char *field(struct journal_reader *reader, const char *name)
{
	size_t size;
	const char *value = raw_field(reader, name, &size);
	return value ? utf8_repair(&reader->arena, value, MIN(size, SHORT_FIELD_MAX)) : NULL;
}

int journal_reader_next(struct journal_reader *reader, struct journal_entry *ret, struct error *error)
{
	uint64_t time_us;
	/* Clocks get set, and differ between hosts, so one entry that is too old does not end the search. */
	do {
		int r = sd_journal_previous(reader->journal);
		if (r < 0)
			return error_set(error, r,
			                 "cannot read the journal: %s; 'journalctl --verify' checks it",
			                 strerror(-r));
		if (r == 0)
			return 0;
	} while (sd_journal_get_realtime_usec(reader->journal, &time_us) < 0 || time_us < reader->since_us ||
	         time_us > reader->until_us);

	*ret = (struct journal_entry){
		.time_us = time_us,
		.kind = field(reader, "JHANG_KIND"),
		.id = field(reader, "JHANG_ID"),
		.fingerprint = field(reader, "JHANG_FINGERPRINT"),
		.summary = field(reader, "JHANG_SUMMARY"),
		.unit = field(reader, "JHANG_UNIT"),
		.main_class = field(reader, "JHANG_MAIN_CLASS"),
		.exe = field(reader, "JHANG_EXE"),
		.place.host = field(reader, "_HOSTNAME"),
		.place.container = field(reader, "JHANG_CONTAINER"),
		.place.pod = field(reader, "JHANG_POD"),
		.place.namespace = field(reader, "JHANG_NAMESPACE"),
	};
	parse_pid(field(reader, "JHANG_PID"), &ret->pid);
	uint64_t count;
	if (parse_u64(field(reader, "JHANG_COUNT"), 10, &count) >= 0)
		ret->count = MIN(count, INT_MAX);
	return 1;
}

int journal_reader_report(struct journal_reader *reader, struct report **ret, struct error *error)
{
	size_t size;
	const char *json = raw_field(reader, "JHANG_REPORT", &size);
	if (!json)
		return error_set(error, -ENODATA,
		                 "it has no readable JHANG_REPORT; 'journalctl -t jhang' shows its message");
	return report_from_json(json, size, ret, NULL, error);
}
