#include <stddef.h>

#include "base/hash.h"
#include "base/map.h"
#include "base/text.h"
#include "cli/query.h"
#include "cli/table.h"
#include "cli/timestamp.h"
#include "cli/verbs.h"
#include "journal/kinds.h"
#include "report/json-write.h"

#define HOSTS_SHOWN 3

enum {
	OPTION_GROUP = OPTION_AFTER_QUERY,
	OPTION_NO_LEGEND,
};

// clang-format off
static const struct command_syntax syntax = {
	.help = "Usage: jhang list [OPTION...] [MATCH...]\n\n"
		"Lists the reports in the journal, the newest last.\n"
		QUERY_HELP
		"     --group            One row for each bug: its count, hosts, first and last time\n"
		"  -r --reverse          The newest first\n"
		"     --format=FORMAT    text (the default) or json\n"
		"     --no-legend        Leave out the column titles\n"
		NO_PAGER_HELP,
	.man_page = "jhang(1)",
	.short_options = QUERY_SHORT_OPTIONS "r",
	.long_options = (const struct option[]){
		{"group", no_argument, NULL, OPTION_GROUP},
		{"reverse", no_argument, NULL, 'r'},
		{"no-legend", no_argument, NULL, OPTION_NO_LEGEND},
		QUERY_OPTIONS, FORMAT_OPTION, NO_PAGER_OPTION, HELP_OPTION, {0},
	},
};
// clang-format on

/* An entry, or with --group the newest of those that have one fingerprint. */
struct row {
	struct journal_entry entry;
	uint64_t first_us, count;
	VECTOR(const char *) hosts;
};

#define RECORD struct row
#define ENTRY_FIELD(member, type)                                                     \
	{                                                                             \
#member, FIELD_##type, offsetof(RECORD, entry.member), .always = true \
	}
// clang-format off
#define PLACE_FIELD(member) {#member, FIELD_STRING, offsetof(RECORD, entry.place.member), .always = true}
static const struct field entry_fields[] = {
	{"time", FIELD_TIME, offsetof(RECORD, entry.time_us)},
	ENTRY_FIELD(id, STRING), ENTRY_FIELD(kind, STRING), PLACE_FIELD(host), ENTRY_FIELD(pid, INT),
	ENTRY_FIELD(unit, STRING), ENTRY_FIELD(main_class, STRING), ENTRY_FIELD(exe, STRING),
	PLACE_FIELD(container), PLACE_FIELD(pod), PLACE_FIELD(namespace),
	ENTRY_FIELD(fingerprint, STRING), ENTRY_FIELD(summary, STRING),
	{"count", FIELD_INT, offsetof(RECORD, entry.count)},
	{0},
};
static const struct field group_fields[] = {
	ENTRY_FIELD(fingerprint, STRING), ENTRY_FIELD(kind, STRING),
	{"count", FIELD_U64, offsetof(RECORD, count)},
	{"first", FIELD_TIME, offsetof(RECORD, first_us)},
	{"last", FIELD_TIME, offsetof(RECORD, entry.time_us)},
	ENTRY_FIELD(id, STRING), ENTRY_FIELD(summary, STRING),
	{0},
};
// clang-format on

struct listing {
	struct query query;
	struct output_options output;
	bool group, reverse, no_legend;
	VECTOR(struct row *) rows; /* the newest first */
	struct map by_fingerprint, seen;
	struct table table;
};

static void listing_done(struct listing *listing)
{
	FOREACH (row, listing->rows)
		free((*row)->hosts.items);
	free(listing->rows.items);
	map_done(&listing->by_fingerprint);
	map_done(&listing->seen);
	table_done(&listing->table);
	query_done(&listing->query);
}

static bool first_sight(struct listing *listing, const char *first, const char *second)
{
	uint64_t key = hash_string(hash_string(HASH_START, first), second);
	bool known = map_get(&listing->seen, key);
	map_put(&listing->seen, key, listing);
	return !known;
}

/* A host that collects journals may hold its own entries twice. Each hang of a report has its own end. */
static bool is_repeat(struct listing *listing, const struct journal_entry *entry)
{
	const char *what =
		arena_printf(&listing->table.arena, "%s %s", entry->kind ?: "", entry->fingerprint ?: "");
	return entry->id && !first_sight(listing, entry->id, what);
}

static struct row *add_row(struct listing *listing, const struct journal_entry *entry)
{
	struct row *row = ARENA_NEW(&listing->table.arena, struct row);
	*row = (struct row){.entry = *entry, .first_us = entry->time_us};
	return *VECTOR_ADD(&listing->rows, row);
}

static void add_to_group(struct listing *listing, const struct journal_entry *entry)
{
	if (!entry->fingerprint || streq(entry->kind, KIND_RECOVERED))
		return;
	uint64_t key = hash_string(HASH_START, entry->fingerprint);
	struct row *row = map_get(&listing->by_fingerprint, key) ?: add_row(listing, entry);
	map_put(&listing->by_fingerprint, key, row);
	row->count += MAX(entry->count, 1);
	row->first_us = MIN(row->first_us, entry->time_us);
	if (entry->time_us > row->entry.time_us)
		row->entry = *entry;
	if (entry->place.host && first_sight(listing, entry->fingerprint, entry->place.host))
		VECTOR_ADD(&row->hosts, entry->place.host);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int collect(struct listing *listing)
{
	struct journal_entry entry;
	int r = 0;
	while ((listing->group || listing->rows.count < listing->query.limit) &&
	       (r = query_next(&listing->query, &entry)) > 0) {
		if (is_repeat(listing, &entry))
			continue;
		if (listing->group)
			add_to_group(listing, &entry);
		else
			add_row(listing, &entry);
	}
	FOREACH (row, listing->rows)
		VECTOR_SORT(&(*row)->hosts, compare_names);
	return r;
}

static json_object *row_to_json(const struct row *row, bool group)
{
	json_object *object = json_from_record(group ? group_fields : entry_fields, row);
	if (group)
		json_add_strings(object, "hosts", row->hosts.items, row->hosts.count);
	return object;
}

static void tabulate_group(struct table *table, const struct row *row)
{
	const char *hosts = "";
	for (size_t i = 0; i < MIN(row->hosts.count, HOSTS_SHOWN); i++)
		hosts = arena_printf(&table->arena, "%s%s%s", hosts, i ? "," : "", row->hosts.items[i]);
	if (row->hosts.count > HOSTS_SHOWN)
		hosts = arena_printf(&table->arena, "%s,+%zu", hosts, row->hosts.count - HOSTS_SHOWN);

	table_add(table, row->entry.fingerprint);
	table_add(table, row->entry.kind);
	table_addf(table, "%ju", (uintmax_t)row->count);
	table_add(table, hosts);
	table_add(table, timestamp_format(&table->arena, row->first_us));
	table_add(table, timestamp_format(&table->arena, row->entry.time_us));
	table_add(table, row->entry.summary);
}

static void tabulate_entry(struct table *table, const struct journal_entry *entry, bool with_host)
{
	table_add(table, timestamp_format(&table->arena, entry->time_us));
	table_addf(table, "%.*s", ID_SHOWN, entry->id ?: "");
	table_add(table, entry->kind);
	if (with_host)
		table_add(table, entry->place.host);
	table_addf(table, "%d", entry->pid);
	table_add(table, unit_unless_container(entry->unit));
	table_add(table, entry->main_class ?: path_basename(entry->exe));
	table_add(table, placement_container_path(&table->arena, &entry->place));
	if (entry->count > 1)
		table_addf(table, "%u times: %s", entry->count, entry->summary ?: "");
	else
		table_add(table, entry->summary);
}

static void print_rows(struct listing *listing)
{
	static const char *const group_titles[] = {"FINGERPRINT", "KIND", "COUNT",   "HOSTS",
	                                           "FIRST",       "LAST", "SUMMARY", NULL};
	static const char *const fleet_titles[] = {"TIME", "ID",   "KIND",      "HOST",    "PID",
	                                           "UNIT", "MAIN", "CONTAINER", "SUMMARY", NULL};
	static const char *const local_titles[] = {"TIME", "ID",        "KIND",    "PID", "UNIT",
	                                           "MAIN", "CONTAINER", "SUMMARY", NULL};
	const struct journal_query *journal = &listing->query.journal;
	bool fleet = journal->merge || journal->directory || journal->files.count;
	listing->table.optional = "CONTAINER";
	if (listing->group)
		listing->table.titles = group_titles;
	else
		listing->table.titles = fleet ? fleet_titles : local_titles;

	size_t count = MIN(listing->rows.count, listing->query.limit);
	for (size_t i = 0; i < count; i++) {
		const struct row *row = listing->rows.items[listing->reverse ? i : count - 1 - i];
		if (listing->output.render.format == FORMAT_JSON)
			print_json_row(row_to_json(row, listing->group), &listing->output);
		else if (listing->group)
			tabulate_group(&listing->table, row);
		else
			tabulate_entry(&listing->table, &row->entry, fleet);
	}
	table_print(&listing->table, &listing->output, !listing->no_legend);
}

int verb_list(int argc, char **argv)
{
	_cleanup_(listing_done) struct listing listing = {.query.limit = SIZE_MAX,
	                                                  .output = output_defaults()};
	for (int option; (option = next_option(argc, argv, &syntax)) >= 0;) {
		listing.group |= option == OPTION_GROUP;
		listing.reverse |= option == 'r';
		listing.no_legend |= option == OPTION_NO_LEGEND;
		listing.output.no_pager |= option == OPTION_NO_PAGER;
		if (option == OPTION_FORMAT)
			listing.output.render.format = option_text_or_json(optarg);
		take_query_option(option, &listing.query);
	}
	if (query_start(&listing.query, argv + optind) < 0)
		return EXIT_FAILURE;

	/* A damaged journal still gives what was read before the damage. */
	int r = collect(&listing);
	print_rows(&listing);
	if (r < 0)
		return EXIT_FAILURE;
	return listing.rows.count ? EXIT_SUCCESS : query_found_nothing(&listing.query);
}
