#include "cli/query.h"

#include <fcntl.h>
#include <grp.h>

#include "base/text.h"
#include "base/timespan.h"
#include "cli/jvms.h"
#include "cli/timestamp.h"
#include "daemon/store/kept.h"
#include "daemon/store/state.h"

/* A pid has at most 7 digits, so a longer number can only start an id. */
#define PID_DIGITS_MAX 7
#define ID_PREFIX_MIN 4

void query_done(struct query *query)
{
	journal_reader_freep(&query->reader);
	free(query->journal.files.items);
}

static uint64_t option_time(const char *option, const char *text)
{
	uint64_t time_us;
	if (timestamp_parse(text, realtime_us(), &time_us) < 0)
		usage_error(
			"%s: '%.100s' is not a time; write \"2026-12-25 09:30\", 09:30, yesterday, -2h or \"2h ago\"",
			option, text);
	/* 0 would mean no bound. */
	return time_us ?: 1;
}

static size_t option_count(const char *text)
{
	uint64_t count = SIZE_MAX;
	if (!streq(text, "all") && (parse_u64(text, 10, &count) < 0 || count == 0))
		usage_error("-n takes a number above 0, or all, not '%.100s'", text);
	return count;
}

void take_query_option(int option, struct query *query)
{
	switch (option) {
	case 'S':
		query->journal.since_us = option_time("--since", optarg);
		break;
	case 'U':
		query->journal.until_us = option_time("--until", optarg);
		/* Times are listed to the second, and an entry must be found by its own. */
		if (query->journal.until_us % SEC == 0)
			query->journal.until_us += SEC - 1;
		break;
	case 'n':
		query->limit = option_count(optarg);
		break;
	case '1':
		query->limit = 1;
		break;
	case 'D':
		option_check_directory("--directory", optarg);
		query->journal.directory = optarg;
		break;
	case OPTION_FILE:
		VECTOR_ADD(&query->journal.files, optarg);
		break;
	case 'm':
		query->journal.merge = true;
		break;
	}
}

static void mention_kept_reports(void)
{
	_cleanup_(freep) char *directory = state_default_path();
	_cleanup_(closep) int state_fd = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
	_cleanup_(vector_done) struct kept_reports kept = {0};
	kept_list(state_fd, &kept);
	if (!kept.count)
		return;
	_cleanup_(freep) char *newest = kept_report_path(directory, kept.items[kept.count - 1].id);
	log_warning("the journal may lack %zu report%s that the daemon has kept; for the newest, run: "
	            "jhang explain %s",
	            kept.count, kept.count == 1 ? "" : "s", newest);
}

int query_start(struct query *query, char **operands)
{
	const struct journal_query *journal = &query->journal;
	if (journal->directory && journal->files.count)
		usage_error("--directory and --file exclude each other: give one");
	if (journal->until_us && journal->since_us > journal->until_us)
		usage_error("--since is later than --until: swap them");
	query->matches = operands;
	if (!journal->directory && !journal->files.count)
		mention_kept_reports();

	struct error error;
	int r = journal_reader_open(journal, &query->reader, &error);
	if (r < 0)
		log_error("%s", error.message);
	return r;
}

static bool entry_matches(const struct journal_entry *entry, const char *match)
{
	pid_t pid;
	if (strlen(match) <= PID_DIGITS_MAX && parse_pid(match, &pid) >= 0)
		return pid == entry->pid;
	if (strlen(match) >= ID_PREFIX_MIN &&
	    (starts_with(entry->id, match) || starts_with(entry->fingerprint, match)))
		return true;
	const struct placement *place = &entry->place;
	/* Hosts are often named after their service, whose name must not match all that runs there. */
	const char *host = starts_with(match, "host=");
	if (host)
		return glob_matches(host, place->host);
	return unit_matches(match, entry->unit) || glob_matches(match, entry->main_class) ||
	       placement_is_container(place, match) || placement_is_pod(place, match) ||
	       glob_matches(match, place->namespace);
}

int query_next(struct query *query, struct journal_entry *ret)
{
	struct error error;
	int r;
	while ((r = journal_reader_next(query->reader, ret, &error)) > 0) {
		char **match = query->matches;
		while (*match && !entry_matches(ret, *match))
			match++;
		if (*match || match == query->matches)
			return 1;
	}
	if (r < 0)
		log_error("%s", error.message);
	return r;
}

static bool may_read_system_journal(void)
{
	for (const char *const *name = STRINGS("systemd-journal", "adm", "wheel"); *name; name++) {
		const struct group *group = getgrnam(*name);
		if (group && group_member(group->gr_gid))
			return true;
	}
	return geteuid() == 0;
}

int query_found_nothing(const struct query *query)
{
	const struct journal_query *journal = &query->journal;
	const char *hint = "";
	if (!may_read_system_journal())
		hint = "; reading the daemon's takes root or the group systemd-journal";
	else if (!journal->merge && !journal->directory && !journal->files.count &&
	         access("/var/log/journal/remote", F_OK) == 0)
		hint = "; --merge adds those from other hosts";
	else if (*query->matches)
		hint = "; 'jhang list' shows what there is";

	const char *when = journal->since_us || journal->until_us ? " in that time" : "";
	if (*query->matches)
		log_error("no report matches '%s'%s%s", *query->matches, when, hint);
	else
		log_error("the journal holds no reports%s%s", when, hint);
	return EXIT_FAILURE;
}
