#include "journal/fit.h"

#include "base/text.h"
#include "journal/abridge.h"
#include "report/json-write.h"

/* Left for the warning, and the count of threads that were left out. */
#define NOTICE_ROOM 256
/* The most tids that a finding keeps, once their lists alone would fill half of an entry. */
#define TIDS_KEPT_MAX 16384

/* The most frames of a thread, from the mildest cut on. The stacks of those at fault are the last to go. */
static const struct stack_limits {
	size_t at_fault, blocked;
} stack_limits[] = {
	{FRAMES_KEPT_MAX, FRAMES_KEPT_MAX},
	{FRAMES_KEPT_MAX, 32},
	{FRAMES_KEPT_MAX, 8},
	{FRAMES_KEPT_MAX, 2},
	{FRAMES_KEPT_MAX, 0},
	/* Thousands of threads are at fault. */
	{32, 8},
	{8, 2},
	{2, 0},
	{0, 0},
};

struct cut {
	const struct report *whole;
	struct report report; /* shares all but its findings, threads and warnings with the whole one */
	struct outline outline;
	struct excerpt_list all, involved; /* the threads of findings are the first of all */
	size_t room;                       /* bytes that are still free */
	size_t tids_omitted;
	struct map frame_texts;
};

static void cut_done(struct cut *cut)
{
	free(cut->report.findings.items);
	free(cut->report.threads.items);
	free(cut->report.capture.warnings.items);
	outline_done(&cut->outline);
	map_done(&cut->frame_texts);
}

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

static size_t size_at(struct cut *cut, const struct excerpt *excerpt, enum detail detail)
{
	struct thread thread = excerpt_thread(excerpt, detail);
	return json_thread_size(&thread, &cut->frame_texts);
}

static bool fits_whole(struct cut *cut, size_t limit)
{
	size_t size = json_head_size(cut->whole);
	FOREACH (thread, cut->whole->threads) {
		if (size > limit)
			break;
		size += json_thread_size(thread, &cut->frame_texts);
	}
	return size <= limit;
}

static void shorten(struct cut *cut, struct tid_list *tids)
{
	size_t kept = MIN(tids->count, TIDS_KEPT_MAX);
	cut->tids_omitted += TAKE(tids->count, kept) - kept;
}

/* Sets the room for threads. Findings that overflow by themselves give way until half is left for those. */
static void fit_head(struct cut *cut, size_t limit)
{
	struct report *report = &cut->report;
	FOREACH (warning, cut->whole->capture.warnings)
		if (!contains(*warning, "to fit the journal"))
			VECTOR_ADD(&report->capture.warnings, *warning);
	FOREACH (finding, cut->whole->findings)
		VECTOR_ADD(&report->findings, *finding);

	if (json_head_size(report) > limit / 2)
		report->pools.count = 0;
	if (json_head_size(report) > limit / 2)
		FOREACH (finding, report->findings) {
			shorten(cut, &finding->threads);
			shorten(cut, &finding->blocked);
		}
	size_t size = json_head_size(report) + NOTICE_ROOM;
	size_t allowed = size > limit ? limit / 2 : limit;
	while (size > allowed && report->findings.count > 1) {
		report->findings.count = report->findings.count * 3 / 4;
		size = json_head_size(report) + NOTICE_ROOM;
	}
	cut->room = limit - MIN(size, limit);
}

/* In the order of showing. Only the findings that were kept make a thread involved. */
static void list_threads(struct cut *cut)
{
	static const struct render_options everything = {0};
	cut->report.threads = cut->whole->threads;
	cut->outline = outline_of(&cut->report, &everything);
	outline_group(&cut->outline);
	cut->all.items = arena_alloc(&cut->outline.arena, cut->whole->threads.count, sizeof(struct excerpt));
	cut->involved.items = cut->all.items;
	FOREACH (group, cut->outline.groups)
		FOREACH (member, (*group)->members) {
			struct excerpt *excerpt = &cut->all.items[cut->all.count++];
			*excerpt = (struct excerpt){*member, (*group)->standing,
			                            .is_repeat = member != (*group)->members.items};
			excerpt_cut_stack(excerpt, FRAMES_KEPT_MAX, &cut->outline.arena);
			cut->involved.count += excerpt->standing <= STANDING_BLOCKED;
		}
	cut->report.threads = (typeof(cut->report.threads)){0};
}

static void limit_stacks(struct cut *cut, const struct stack_limits *limits)
{
	FOREACH (excerpt, cut->involved)
		excerpt_cut_stack(excerpt,
		                  excerpt->standing == STANDING_AT_FAULT ? limits->at_fault : limits->blocked,
		                  &cut->outline.arena);
	excerpts_find_models(cut->involved);
}

/* Whether the threads of findings fit in `room`: those that have a model only if `with_sharers`. */
static bool involved_fit(struct cut *cut, enum detail detail, bool with_sharers, size_t room)
{
	size_t size = 0;
	FOREACH (excerpt, cut->involved) {
		if (with_sharers || !excerpt->model)
			size += size_at(cut, excerpt, detail);
		if (size > room)
			return false;
	}
	return true;
}

/* Cuts the stacks of the findings' threads as far as it must, and returns the detail that fits with them. */
static enum detail choose_detail(struct cut *cut)
{
	const struct stack_limits *end = stack_limits + ELEMENTS(stack_limits);
	for (const struct stack_limits *limits = stack_limits; limits < end; limits++) {
		limit_stacks(cut, limits);
		for (enum detail detail = DETAIL_SHARED; detail <= DETAIL_NAMELESS; detail++)
			if (involved_fit(cut, detail, true, cut->room))
				return detail;
	}
	/* Some threads must go whatever is cut, so the stacks may as well have half of the room. */
	for (const struct stack_limits *limits = stack_limits; limits < end; limits++) {
		limit_stacks(cut, limits);
		if (involved_fit(cut, DETAIL_FULL, false, cut->room / 2))
			break;
	}
	return DETAIL_NAMELESS;
}

/* Adds a thread, or writes more of one that was added. Returns false if there is no room. */
static bool keep(struct cut *cut, struct excerpt *excerpt, enum detail detail)
{
	size_t room = cut->room + (excerpt->kept ? size_at(cut, excerpt, excerpt->detail) : 0);
	size_t size = size_at(cut, excerpt, detail);
	if (size > room)
		return false;
	cut->room = room - size;
	excerpt->detail = detail;
	excerpt->kept = true;
	return true;
}

static void keep_involved(struct cut *cut, enum detail detail)
{
	FOREACH (excerpt, cut->involved)
		if (!excerpt->model)
			keep(cut, excerpt, DETAIL_FULL);
	FOREACH (excerpt, cut->involved)
		if (excerpt->model && excerpt->model->kept && !keep(cut, excerpt, detail))
			return;
}

static void restore_involved(struct cut *cut, enum detail detail)
{
	FOREACH (excerpt, cut->involved)
		if (excerpt->kept && excerpt->detail > detail && !keep(cut, excerpt, detail))
			return;
}

static void keep_others(struct cut *cut, enum standing from, enum standing to, bool repeats)
{
	FOREACH (excerpt, cut->all)
		if (excerpt->standing >= from && excerpt->standing <= to && excerpt->is_repeat == repeats &&
		    !keep(cut, excerpt, DETAIL_FULL))
			return;
}

/* What tells most comes first. */
static void choose_threads(struct cut *cut)
{
	keep_involved(cut, choose_detail(cut));
	restore_involved(cut, DETAIL_BARE);
	keep_others(cut, STANDING_ACTIVE, STANDING_ACTIVE, false);
	keep_others(cut, STANDING_ACTIVE, STANDING_ACTIVE, true);
	keep_others(cut, STANDING_WAITING, STANDING_HOUSEKEEPING, false);
	restore_involved(cut, DETAIL_FULL);
	keep_others(cut, STANDING_WAITING, STANDING_HOUSEKEEPING, true);
	FOREACH (excerpt, cut->all)
		if (excerpt->kept)
			VECTOR_ADD(&cut->report.threads, excerpt_thread(excerpt, excerpt->detail));
}

static const char *describe_loss(struct cut *cut)
{
	struct arena *arena = &cut->outline.arena;
	const struct report *report = &cut->report;
	size_t threads = report->capture.threads_omitted;
	size_t findings = cut->whole->findings.count - report->findings.count;
	const char *text = "deep or repeated stacks were cut to fit the journal";
	if (threads)
		text = arena_printf(arena,
		                    "%zu of %zu threads were left out to fit the journal, idle ones first",
		                    threads, threads + report->threads.count);
	if (cut->tids_omitted)
		text = arena_printf(arena, "%s; the findings have %zu more threads than they list", text,
		                    cut->tids_omitted);
	if (findings)
		text = arena_printf(arena, "%s; the last %zu of %zu findings were left out", text, findings,
		                    cut->whole->findings.count);
	return text;
}

static void warn_first(struct report *report, const char *text)
{
	typeof(report->capture.warnings) *warnings = &report->capture.warnings;
	VECTOR_ADD(warnings, text);
	memmove(warnings->items + 1, warnings->items, (warnings->count - 1) * sizeof(*warnings->items));
	warnings->items[0] = text;
}

char *report_json_within(const struct report *report, size_t limit, size_t *ret_omitted)
{
	const struct render_options json = {.format = FORMAT_JSON};
	_cleanup_(cut_done) struct cut cut = {.whole = report};
	*ret_omitted = 0;
	if (fits_whole(&cut, limit))
		return render_to_string(report, &json);

	cut.report = *report;
	cut.report.findings = (typeof(report->findings)){0};
	cut.report.threads = (typeof(report->threads)){0};
	cut.report.capture.warnings = (typeof(report->capture.warnings)){0};
	fit_head(&cut, limit);
	list_threads(&cut);
	choose_threads(&cut);

	*ret_omitted = report->threads.count - cut.report.threads.count;
	cut.report.capture.threads_omitted += *ret_omitted;
	warn_first(&cut.report, describe_loss(&cut));
	return render_to_string(&cut.report, &json);
}
