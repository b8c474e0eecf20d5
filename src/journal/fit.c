#include "journal/fit.h"

#include "base/text.h"
#include "report/outline.h"

/* Without a cap, one runaway recursion could fill the entry by itself. */
#define FRAMES_KEPT 256

char *render_to_string(const struct report *report, const struct render_options *options)
{
	char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);
	if (!out)
		out_of_memory();
	report_render(report, options, out);
	if (fclose(out) != 0)
		out_of_memory();
	if (size)
		text[size - 1] = '\0';
	return text;
}

static ssize_t count_bytes(void *total, const char *data, size_t size)
{
	*(size_t *)total += size;
	return (ssize_t)size;
}

static size_t json_size(const struct report *report)
{
	size_t total = 0;
	FILE *out = fopencookie(&total, "w", (cookie_io_functions_t){.write = count_bytes});
	if (!out)
		out_of_memory();
	report_render(report, &(struct render_options){.format = FORMAT_JSON}, out);
	fclose(out);
	return total;
}

static struct thread cap_stack(struct thread thread)
{
	if (thread.frames.count > FRAMES_KEPT) {
		thread.frames.count = FRAMES_KEPT;
		thread.stack_note = "the outer frames were left out to fit the journal";
	}
	return thread;
}

/* Most wanted first: the threads of findings, before the others; within each, one of every stack before any
 * second one. */
static void rank_threads(const struct report *report, struct thread *ranked)
{
	_cleanup_(outline_done) struct outline outline = outline_of(report, &(struct render_options){0});
	outline_group(&outline);
	static const struct {
		enum standing from, to;
		bool repeats;
	} rounds[] = {
		{STANDING_AT_FAULT, STANDING_ACTIVE, false},
		{STANDING_AT_FAULT, STANDING_ACTIVE, true},
		{STANDING_IDLE, STANDING_HOUSEKEEPING, false},
		{STANDING_IDLE, STANDING_HOUSEKEEPING, true},
	};
	for (size_t i = 0; i < ELEMENTS(rounds); i++)
		FOREACH (group, outline.groups) {
			if ((*group)->standing < rounds[i].from || (*group)->standing > rounds[i].to)
				continue;
			FOREACH (member, (*group)->members)
				if ((member != (*group)->members.items) == rounds[i].repeats)
					*ranked++ = cap_stack(**member);
		}
}

struct cut {
	struct report report; /* shares all but its threads and warnings with the whole one */
	size_t thread_count;
	unsigned omitted_before;
	char warning[200];
};

static void keep_threads(struct cut *cut, size_t count)
{
	size_t omitted = cut->thread_count - count;
	cut->report.threads.count = count;
	cut->report.capture.threads_omitted = cut->omitted_before + omitted;
	if (cut->report.capture.threads_omitted)
		snprintf(cut->warning, sizeof(cut->warning),
		         "%zu of %zu threads were left out to fit the journal, idle ones first",
		         omitted + cut->omitted_before, cut->thread_count + cut->omitted_before);
	else
		snprintf(cut->warning, sizeof(cut->warning),
		         "the deepest stacks were cut to fit the journal");
}

char *report_json_within(const struct report *report, size_t limit, size_t *ret_omitted)
{
	const struct render_options json = {.format = FORMAT_JSON};
	*ret_omitted = 0;
	if (json_size(report) <= limit)
		return render_to_string(report, &json);

	struct cut cut = {*report, report->threads.count, report->capture.threads_omitted};
	_cleanup_(freep) struct thread *ranked = xcalloc(cut.thread_count, sizeof(*ranked));
	rank_threads(report, ranked);
	cut.report.threads.items = ranked;

	_cleanup_(vector_done) typeof(cut.report.capture.warnings) warnings = {0};
	VECTOR_ADD(&warnings, cut.warning);
	FOREACH (warning, report->capture.warnings)
		if (!contains(*warning, "to fit the journal"))
			VECTOR_ADD(&warnings, *warning);
	cut.report.capture.warnings = warnings;

	/* The steps grow before they shrink, so that no trial is much larger than the limit. */
	size_t fitting = 0;
	bool growing = true;
	for (size_t step = 1; step; step = growing ? step * 2 : step / 2) {
		keep_threads(&cut, MIN(fitting + step, cut.thread_count));
		if (fitting + step <= cut.thread_count && json_size(&cut.report) <= limit)
			fitting += step;
		else
			growing = false;
	}
	keep_threads(&cut, fitting);
	*ret_omitted = cut.thread_count - fitting;
	return render_to_string(&cut.report, &json);
}
