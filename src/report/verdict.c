#include "report/verdict.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/text.h"

struct verdict {
	struct outline *outline;
	const struct verdict_room *room;
	struct passages passages;
};

static const char *clip_prose(const struct verdict *verdict, const char *text)
{
	struct outline *outline = verdict->outline;
	return outline->options->all ? text : text_clip(&outline->arena, text, verdict->room->prose_length);
}

static struct passage *add(struct verdict *verdict, enum passage_kind kind, const char *label,
                           const char *text)
{
	return VECTOR_ADD(&verdict->passages, (struct passage){kind, label, text});
}

static void add_gap(struct verdict *verdict)
{
	add(verdict, PASSAGE_GAP, NULL, NULL);
}

/* Adds nothing if there is no text. */
static void say_of(struct verdict *verdict, const struct tid_list *threads, enum passage_kind kind,
                   const char *label, const char *text)
{
	if (text)
		add(verdict, kind, label, clip_prose(verdict, text))->threads = threads;
}

static void say(struct verdict *verdict, enum passage_kind kind, const char *label, const char *text)
{
	say_of(verdict, NULL, kind, label, text);
}

struct fellow_waiters {
	VECTOR(const struct thread *) threads;
};
VECTOR_TYPE(waiters_by_wait, struct fellow_waiters);

static void waiters_by_wait_done(struct waiters_by_wait *all)
{
	FOREACH (fellows, *all)
		free(fellows->threads.items);
	free(all->items);
}

static void gather_waits(struct thread_set threads, struct waiters_by_wait *all)
{
	_cleanup_(map_done) struct map known = {0};
	*all = (struct waiters_by_wait){xcalloc(threads.count, sizeof(*all->items))};
	FOREACH (thread, threads) {
		uint64_t hash = hash_string(wait_hash((*thread)->wait), (*thread)->state);
		struct fellow_waiters *fellows = map_get(&known, hash) ?: &all->items[all->count++];
		map_put(&known, hash, fellows);
		VECTOR_ADD(&fellows->threads, *thread);
	}
}

static struct wait_line word_line(struct outline *outline, struct thread_set threads)
{
	const struct thread *first = threads.items[0];
	const char *owner = phrase_owner(outline, first->wait);
	return (struct wait_line){
		.first = first,
		.who = phrase_threads(outline, threads, false),
		.activity = phrase_activity(outline, threads) ?: "is in an unknown state",
		.relation = owner ? phrase_relation(first->wait) : "",
		.owner = owner,
	};
}

static void list_waits(struct outline *outline, struct passage *passage, const struct tid_list *tids,
                       size_t limit)
{
	struct arena *arena = &outline->arena;
	_cleanup_(waiters_by_wait_done) struct waiters_by_wait all;
	gather_waits(outline_threads(outline, tids), &all);
	size_t shown = outline_quota(outline, all.count, limit), left = tids->count;
	passage->lines.items = arena_alloc(arena, shown, sizeof(*passage->lines.items));
	passage->lines.count = shown;
	for (size_t i = 0; i < shown; i++) {
		struct thread_set threads = {all.items[i].threads.items, all.items[i].threads.count};
		passage->lines.items[i] = word_line(outline, threads);
		left -= threads.count;
	}
	if (left)
		passage->text = arena_printf(arena, "... and %s", text_count(arena, left, "more thread"));
}

static const char *frame_and_place(struct outline *outline, const struct frame *frame)
{
	if (!frame)
		return NULL;
	const char *function = phrase_function(outline, frame), *location = phrase_location(outline, frame);
	return *location ? arena_printf(&outline->arena, "%s (%s)", function, location) : function;
}

static void add_crash(struct verdict *verdict, const struct finding *finding)
{
	struct outline *outline = verdict->outline;
	const struct crash *crash = finding->crash;
	const char *signal = crash->signal;
	if (signal && crash->code)
		signal = arena_printf(&outline->arena, "%s (%s)", signal, crash->code);
	if (signal && crash->has_fault_address)
		signal = arena_printf(&outline->arena, "%s at address 0x%" PRIx64, signal,
		                      crash->fault_address);
	say(verdict, PASSAGE_FACT, "Signal", signal);
	say(verdict, PASSAGE_PROSE, "Reason", crash->reason);
	say_of(verdict, &finding->threads, PASSAGE_FACT, "Frame", frame_and_place(outline, crash->frame));
	say(verdict, PASSAGE_FACT, "Java", frame_and_place(outline, crash->java_frame));
	say(verdict, PASSAGE_FACT, "Log", crash->log_file);
	say(verdict, PASSAGE_FACT, "Core", crash->core_file);
}

static void add_headline(struct verdict *verdict, const struct finding *finding)
{
	const struct report *report = verdict->outline->report;
	struct passage *headline = add(verdict, PASSAGE_HEADLINE, phrase_verdict_word(report, finding),
	                               phrase_verdict_rest(verdict->outline, finding));
	if (finding)
		headline->tone = finding->kind == FINDING_STALL ? TONE_CAUTION : TONE_GRAVE;
	else
		headline->tone = report->capture.partial ? TONE_CAUTION : TONE_GOOD;
}

static void add_ignore_rule(struct verdict *verdict, const struct finding *finding)
{
	if (finding->ignore_rule)
		add(verdict, PASSAGE_RULE, "If this wait is expected, tell the daemon so in jhang.conf(5)",
		    finding->ignore_rule);
}

static const char *advice_on(const struct verdict *verdict, const struct finding *finding)
{
	static const char *const general[] = {
		[FINDING_STALL] = "It may end by itself. Look at the thread at the end of the chain: "
				  "check what it waits for or computes, and give that a timeout.",
		[FINDING_ABANDONED] =
			"Only a restart ends it. Look for a path that leaves a thread without unlocking, "
			"or for a lock that is used before it is initialised or after it is freed.",
		[FINDING_DEADLOCK] =
			"Only a restart ends it. Make the threads of the cycle take their locks in one order, "
			"or release what they hold before they wait.",
		[FINDING_CRASH] =
			"Restart the process if it is still there, and start from the frame in which it struck.",
	};
	return finding->advice ?: verdict->room->general_advice ? general[finding->kind] : NULL;
}

static void add_finding(struct verdict *verdict, const struct finding *finding)
{
	struct outline *outline = verdict->outline;
	add_headline(verdict, finding);
	add_gap(verdict);
	/* The summary of a cycle of locks, or of a crash in a known place, would only repeat what follows. */
	if (finding->summary && (finding->kind != FINDING_DEADLOCK || finding->cause) &&
	    !(finding->crash && finding->crash->frame)) {
		say(verdict, PASSAGE_SUMMARY, NULL, finding->summary);
		add_gap(verdict);
	}
	if (finding->crash)
		add_crash(verdict, finding);
	else
		list_waits(outline, add(verdict, PASSAGE_CULPRITS, NULL, NULL), &finding->threads,
		           verdict->room->culprit_lines);
	if (finding->count > 1)
		say(verdict, PASSAGE_FACT, "Count",
		    arena_printf(&outline->arena, "the last of %u %s like this that share this report",
		                 finding->count, outline->report->oom ? "kills" : "crashes"));
	if (finding->blocked.count)
		list_waits(outline, add(verdict, PASSAGE_BLOCKED, "Blocked as a result", NULL),
		           &finding->blocked, verdict->room->blocked_lines);

	const char *advice = advice_on(verdict, finding);
	if (finding->leads.count || advice || finding->ignore_rule)
		add_gap(verdict);
	FOREACH (lead, finding->leads)
		say_of(verdict, &lead->threads, PASSAGE_PROSE, "Lead", lead->summary);
	say(verdict, PASSAGE_ADVICE, "Advice", advice);
	add_ignore_rule(verdict, finding);
}

static void add_rest_count(struct verdict *verdict, size_t left, const char *noun)
{
	if (left)
		say(verdict, PASSAGE_REST, NULL,
		    arena_printf(&verdict->outline->arena, "... and %zu more %s, which --all lists", left,
		                 noun));
}

static void add_findings(struct verdict *verdict)
{
	struct outline *outline = verdict->outline;
	const struct report *report = outline->report;
	size_t in_full = outline->options->all ? report->findings.count : verdict->room->findings_in_full;
	size_t shown = outline_quota(outline, report->findings.count, verdict->room->findings);
	for (size_t i = 0; i < shown; i++) {
		const struct finding *finding = &report->findings.items[i];
		if (i > 0 && i <= in_full)
			add_gap(verdict);
		if (i < in_full) {
			add_finding(verdict, finding);
			continue;
		}
		say_of(verdict, &finding->threads, PASSAGE_ALSO,
		       arena_printf(&outline->arena, "Also %s", phrase_verdict_word(report, finding)),
		       finding->summary ?: "see the stacks below");
		add_ignore_rule(verdict, finding);
	}
	add_rest_count(verdict, report->findings.count - shown, "findings");
}

static void add_notes(struct verdict *verdict)
{
	struct outline *outline = verdict->outline;
	const struct report *report = outline->report;
	size_t shown = outline_quota(outline, report->notes.count, verdict->room->notes);
	bool advised[CAUSE_KINDS] = {0};
	if (shown)
		add_gap(verdict);
	for (size_t i = 0; i < shown; i++) {
		const struct note *note = &report->notes.items[i];
		const struct cause_traits *cause = cause_traits(note->cause);
		say_of(verdict, &note->threads, PASSAGE_NOTICE,
		       arena_printf(&outline->arena, "Note (%s)", cause->name),
		       note->summary ?: cause->headline);
		/* Beside a finding, that has the advice which counts. */
		if (!report->findings.count && !TAKE(advised[note->cause], true))
			say(verdict, PASSAGE_ADVICE, "Advice", cause->advice);
	}
	add_rest_count(verdict, report->notes.count - shown, "notes");
}

static void add_history(struct verdict *verdict)
{
	const char *history = verdict->outline->report->capture.history;
	if (history)
		add_gap(verdict);
	say(verdict, PASSAGE_NOTICE, "History", history);
}

static void add_warnings(struct verdict *verdict)
{
	const struct capture_info *capture = &verdict->outline->report->capture;
	size_t shown = outline_quota(verdict->outline, capture->warnings.count, verdict->room->warnings);
	if (shown)
		add_gap(verdict);
	for (size_t i = 0; i < shown; i++)
		say(verdict, PASSAGE_NOTICE, "Warning", capture->warnings.items[i]);
	add_rest_count(verdict, capture->warnings.count - shown, "warnings");
}

struct passages verdict_passages(struct outline *outline, const struct verdict_room *room)
{
	struct verdict verdict = {outline, room};
	if (outline->report->findings.count)
		add_findings(&verdict);
	else
		add_headline(&verdict, NULL);
	add_notes(&verdict);
	add_history(&verdict);
	add_warnings(&verdict);
	return verdict.passages;
}
