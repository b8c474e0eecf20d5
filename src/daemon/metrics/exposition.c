#include "daemon/metrics/exposition.h"

#include "base/text.h"
#include "base/utf8.h"
#include "model/names.h"

struct series {
	const char *labels; /* as they stand between the braces; NULL for none */
	uint64_t value;
};
VECTOR_TYPE(series_list, struct series);

/* Labels. */

/* The format has escapes for a backslash, a quote and a line feed alone, so the rest are spelled out. */
static const char *label(struct arena *arena, const char *name, const char *text)
{
	_cleanup_(freep) char *plain = printable(text ?: "");
	char *escaped = arena_alloc(arena, 2 * strlen(plain) + 1, 1), *end = escaped;
	for (const char *c = plain; *c; c++) {
		if (*c == '\\' || *c == '"')
			*end++ = '\\';
		*end++ = *c;
	}
	*end = '\0';
	return arena_printf(arena, "%s=\"%s\"", name, escaped);
}

/* With a prefix, since Prometheus gives each series the pod and namespace of its exporter. There is no pid,
 * or each restart would begin new series. */
static const char *jvm_labels(struct arena *arena, const struct subject *subject)
{
	struct process_info process = subject_process(subject);
	return arena_printf(arena, "%s,%s,%s,%s,%s",
	                    label(arena, "jvm_class", process.main_class ?: path_basename(process.exe)),
	                    label(arena, "jvm_unit", unit_unless_container(process.unit)),
	                    label(arena, "jvm_container", process.place.container),
	                    label(arena, "jvm_pod", process.place.pod),
	                    label(arena, "jvm_namespace", process.place.namespace));
}

static const char *finding_labels(struct arena *arena, enum finding_kind kind, const char *cause)
{
	return arena_printf(arena, "%s,%s", label(arena, "kind", name_of(&finding_kind_names, kind)),
	                    label(arena, "cause", cause));
}

/* Families of series. Two series with equal labels would have the whole file refused. */

static struct series *find_series(struct series_list *list, const char *labels)
{
	FOREACH (series, *list)
		if (streq(series->labels, labels))
			return series;
	return NULL;
}

static struct series *get_series(struct series_list *list, const char *labels)
{
	return find_series(list, labels) ?: VECTOR_ADD(list, (struct series){labels});
}

static void raise_series(struct series_list *list, const char *labels, uint64_t value)
{
	struct series *series = get_series(list, labels);
	series->value = MAX(series->value, value);
}

static void print_family(FILE *out, const char *name, const char *help, const struct series_list *list)
{
	fprintf(out, "# HELP jhang_%s %s\n# TYPE jhang_%s %s\n", name, help, name,
	        ends_with(name, "_total") ? "counter" : "gauge");
	FOREACH (series, *list)
		if (series->labels)
			fprintf(out, "jhang_%s{%s} %ju\n", name, series->labels, (uintmax_t)series->value);
		else
			fprintf(out, "jhang_%s %ju\n", name, (uintmax_t)series->value);
}

static void print_number(FILE *out, const char *name, const char *help, uint64_t value)
{
	print_family(out, name, help, &(struct series_list){&(struct series){NULL, value}, 1});
}

/* The metrics. */

static void print_jvms(FILE *out, const struct watch_list *watches)
{
	size_t watched = 0, failing = 0;
	FOREACH (watch, *watches) {
		watched += (*watch)->settings.enabled;
		failing += (*watch)->settings.enabled && (*watch)->schedule.failures;
	}
	print_number(out, "jvms_watched", "JVMs that are being watched.", watched);
	print_number(out, "jvms_uninspectable", "Watched JVMs whose last inspection failed.", failing);
}

struct open_hangs {
	struct series_list counts, ages;
};

static void add_hangs(struct open_hangs *open, const struct watch *watch, enum finding_kind kind,
                      struct arena *arena)
{
	FOREACH (hang, watch->hangs.open) {
		const struct hang_record *record = &hang->record;
		if (record->finding.kind != kind || hang->absorbed_by)
			continue;
		const char *what = finding_labels(arena, kind, record->cause);
		get_series(&open->counts, what)->value++;

		const char *labels = arena_printf(arena, "%s,%s", what, jvm_labels(arena, &watch->subject));
		if (open->ages.count >= NAMED_HANGS_MAX && !find_series(&open->ages, labels))
			labels = arena_printf(arena, "%s,%s", what, jvm_labels(arena, &(struct subject){0}));
		raise_series(&open->ages, labels, (monotonic_us() - record->began_at) / SEC);
	}
}

static void print_hangs(FILE *out, const struct watch_list *watches, struct arena *arena)
{
	struct open_hangs open = {0};
	/* The gravest first, so that stalls do not use up the names. */
	for (int kind = FINDING_CRASH; kind >= FINDING_STALL; kind--) {
		get_series(&open.counts, finding_labels(arena, kind, NULL));
		FOREACH (watch, *watches)
			if ((*watch)->settings.enabled)
				add_hangs(&open, *watch, kind, arena);
	}
	print_family(out, "open_findings", "Hangs that were found and have not ended.", &open.counts);
	print_family(out, "hang_age_seconds", "How long a JVM's oldest open finding has lasted.", &open.ages);
	free(open.counts.items);
	free(open.ages.items);
}

static void print_counts(FILE *out, const char *name, const char *help, const char *label_name,
                         const struct counts *counts)
{
	_cleanup_(arena_done) struct arena arena = {0};
	_cleanup_(vector_done) struct series_list list = {0};
	FOREACH (count, *counts)
		VECTOR_ADD(&list, (struct series){label(&arena, label_name, count->name), count->value});
	print_family(out, name, help, &list);
}

static void print_last_deaths(FILE *out, const struct tally *tally, struct arena *arena)
{
	_cleanup_(vector_done) struct series_list list = {0};
	FOREACH (death, tally->last_deaths) {
		const char *labels = arena_printf(arena, "%s,%s", label(arena, "kind", death->kind),
		                                  jvm_labels(arena, &death->subject));
		raise_series(&list, labels, death->time_us / SEC);
	}
	print_family(out, "last_death_timestamp_seconds", "When a JVM last died in this way.", &list);
}

void exposition_print(const struct watch_list *watches, const struct tally *tally, FILE *out)
{
	_cleanup_(arena_done) struct arena arena = {0};
	print_jvms(out, watches);
	print_hangs(out, watches, &arena);
	print_counts(out, "reports_total", "Reports that were written.", "kind", &tally->reports);
	print_counts(out, "deaths_total",
	             "JVMs that crashed, were killed for memory, or were ended by Action=.", "kind",
	             &tally->deaths);
	print_last_deaths(out, tally, &arena);
	print_counts(out, "actions_total", "JVMs that Action= has signalled.", "action", &tally->actions);
	print_number(out, "failed_inspections_total", "Inspections that gave no verdict.",
	             tally->failed_inspections);
	print_number(out, "last_pass_timestamp_seconds", "When the daemon last looked for JVMs.",
	             realtime_us() / SEC);
}
