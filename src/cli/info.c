#include "base/hash.h"
#include "base/map.h"
#include "base/text.h"
#include "cli/pager.h"
#include "cli/query.h"
#include "cli/timestamp.h"
#include "cli/verbs.h"
#include "journal/kinds.h"

// clang-format off
static const struct command_syntax syntax = {
	.help = "Usage: jhang info [OPTION...] [MATCH...]\n\n"
		"Shows the newest report in the journal, or the newest that matches.\n"
		QUERY_HELP OUTPUT_HELP,
	.man_page = "jhang(1)",
	.short_options = QUERY_SHORT_OPTIONS,
	.long_options = (const struct option[]){QUERY_OPTIONS, OUTPUT_OPTIONS, HELP_OPTION, {0}},
};
// clang-format on

struct info {
	struct query query;
	struct output_options output;
	struct map endings; /* by report id: the entry that says the hang is over, which is met first */
	size_t printed;
};

static void info_done(struct info *info)
{
	query_done(&info->query);
	map_done(&info->endings);
}

/* What the journal knows and the report does not. */
static const char *provenance(struct info *info, const struct journal_entry *entry)
{
	struct arena *arena = &info->endings.arena;
	const struct journal_entry *ending = map_get(&info->endings, hash_string(HASH_START, entry->id));
	const char *text = arena_printf(arena, "Logged %s on %s", timestamp_format(arena, entry->time_us),
	                                entry->place.host ?: "an unknown host");
	if (!ending)
		return text;
	return arena_printf(arena, "%s; ended %s: %s", text, timestamp_format(arena, ending->time_us),
	                    ending->summary ?: "recovered");
}

static bool show(struct info *info, const struct journal_entry *entry)
{
	_cleanup_(report_freep) struct report *report = NULL;
	struct render_options render = info->output.render;
	struct error error;
	if (journal_reader_report(info->query.reader, &report, &error) < 0) {
		log_error("cannot show entry %s: %s", entry->id ?: "without an id", error.message);
		return false;
	}
	if (!render_selects_any(report, &render)) {
		log_error("report %s has no thread '%s'; --all without --thread lists them", entry->id ?: "",
		          render.thread);
		return false;
	}

	pager_open(&info->output);
	render.report_number = info->printed++;
	if (render.report_number) {
		render_separator(&render, stdout);
	} else {
		struct run_title title = render_title(report, &render);
		render_opening(&title, &render, stdout);
	}
	render.note = provenance(info, entry);
	report_render(report, &render, stdout);
	return true;
}

int verb_info(int argc, char **argv)
{
	_cleanup_(info_done) struct info info = {.query.limit = 1, .output = output_defaults()};
	for (int option; (option = next_option(argc, argv, &syntax)) >= 0;) {
		take_query_option(option, &info.query);
		take_output_option(option, &info.output);
	}
	if (query_start(&info.query, argv + optind) < 0)
		return EXIT_FAILURE;

	struct journal_entry entry;
	size_t found = 0;
	bool failed = false;
	int r = 0;
	while (found < info.query.limit && (r = query_next(&info.query, &entry)) > 0) {
		if (streq(entry.kind, KIND_RECOVERED)) {
			map_put(&info.endings, hash_string(HASH_START, entry.id),
			        arena_copy(&info.endings.arena, &entry, 1, sizeof(entry)));
			continue;
		}
		found++;
		failed |= !show(&info, &entry);
	}
	if (info.printed)
		render_closing(&info.output.render, stdout);
	if (r < 0 || failed)
		return EXIT_FAILURE;
	return found ? EXIT_SUCCESS : query_found_nothing(&info.query);
}
