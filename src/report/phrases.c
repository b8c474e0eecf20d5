#include "report/phrases.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/hash.h"
#include "base/text.h"
#include "base/timespan.h"
#include "report/short-names.h"

#define NAME_LENGTH_MAX 100
#define OBJECT_LENGTH_MAX 160

static const char *clip(struct outline *outline, const char *text, size_t limit)
{
	return outline->options->all ? text : text_clip(&outline->arena, text, limit);
}

static const char *quote(struct outline *outline, const char *name)
{
	return arena_printf(&outline->arena, "\"%s\"", clip(outline, name, NAME_LENGTH_MAX));
}

const char *phrase_thread(struct outline *outline, const struct thread *thread, bool with_tid)
{
	struct arena *arena = &outline->arena;
	if (!thread->name)
		return thread->tid ? arena_printf(arena, "thread %d", thread->tid) : "a thread";
	const char *text = quote(outline, thread->name);
	if (thread->virtual_thread)
		text = arena_printf(
			arena, "virtual %s on %s",
			*thread->virtual_thread ? quote(outline, thread->virtual_thread) : "thread", text);
	if (streq(thread->state, STATE_UNMOUNTED))
		return arena_printf(arena, "virtual %s", text);
	if (!with_tid && !outline_name_is_shared(outline, thread))
		return text;
	/* Some kinds of saved dump have only Java's ids. */
	if (thread->tid < 0 && thread->java_id)
		return arena_printf(arena, "%s (#%" PRIu64 ")", text, thread->java_id);
	return thread->tid > 0 ? arena_printf(arena, "%s (%d)", text, thread->tid) : text;
}

/* Names that are the same but for their digits. */
struct name_family {
	const char *first;
	size_t common; /* the length of the prefix that all share */
	bool differs;
	size_t count;
};

static uint64_t hash_without_digits(const char *name)
{
	uint64_t hash = HASH_START;
	for (; *name; name++)
		if (!isdigit((unsigned char)*name))
			hash = hash_bytes(hash, name, 1);
	return hash;
}

static void family_add(struct name_family *family, const char *name)
{
	if (!family->count++)
		*family = (struct name_family){.first = name, .common = strlen(name), .count = 1};
	size_t same = 0;
	while (same < family->common && name[same] == family->first[same])
		same++;
	family->common = same;
	family->differs |= !streq(name, family->first);
}

static const char *family_name(struct outline *outline, const struct name_family *family)
{
	if (!*family->first && !family->differs)
		return "(no name)";
	size_t length = family->common;
	while (family->differs && length && isdigit((unsigned char)family->first[length - 1]))
		length--;
	return quote(outline, arena_printf(&outline->arena, "%.*s%s", (int)length, family->first,
	                                   family->differs ? "*" : ""));
}

const char *phrase_names(struct outline *outline, struct thread_set threads, size_t limit)
{
	struct arena *arena = &outline->arena;
	_cleanup_(map_done) struct map known = {0};
	_cleanup_(freep) struct name_family *families = xcalloc(threads.count, sizeof(*families));
	size_t count = 0;
	FOREACH (thread, threads) {
		const char *name = (*thread)->virtual_thread;
		if (!name || !*name)
			name = (*thread)->name ?: "";
		uint64_t hash = hash_without_digits(name);
		struct name_family *family = map_get(&known, hash) ?: &families[count++];
		map_put(&known, hash, family);
		family_add(family, name);
	}

	const char *text = "";
	size_t unnamed = threads.count;
	for (size_t i = 0; i < MIN(count, limit); i++) {
		text = arena_printf(arena, "%s%s%s", text, i ? ", " : "", family_name(outline, &families[i]));
		if (count > 1 && families[i].count > 1)
			text = arena_printf(arena, "%s x%zu", text, families[i].count);
		unnamed -= families[i].count;
	}
	return unnamed ? arena_printf(arena, "%s and %zu more", text, unnamed) : text;
}

const char *phrase_threads(struct outline *outline, struct thread_set threads, bool with_tid)
{
	if (threads.count == 1)
		return phrase_thread(outline, threads.items[0], with_tid);
	return arena_printf(&outline->arena, "%zu threads %s", threads.count,
	                    phrase_names(outline, threads, 2));
}

const char *phrase_awaited(struct outline *outline, const struct wait *wait)
{
	struct arena *arena = &outline->arena;
	const struct wait_words *words = &wait_traits(wait->kind)->words;
	if (wait->kind == WAIT_JOIN && wait->owner_state != OWNER_UNKNOWN)
		return words->thing;
	const char *text = words->thing;
	if (wait->object)
		text = arena_printf(arena, "%s%s%s", text, words->joint,
		                    clip(outline, wait->object, OBJECT_LENGTH_MAX));
	else if (wait->address)
		text = arena_printf(arena, "%s%s0x%" PRIx64, text, words->joint, wait->address);
	if (wait->module)
		text = arena_printf(arena, "%s (%s)", text,
		                    clip(outline, path_basename(wait->module), NAME_LENGTH_MAX));
	return text;
}

static bool await_one_thing(struct thread_set threads)
{
	const struct wait *first = threads.items[0]->wait;
	FOREACH (thread, threads) {
		const struct wait *wait = (*thread)->wait;
		if (first->object ? !streq(first->object, wait->object)
		                  : wait->object || first->address != wait->address)
			return false;
	}
	return true;
}

/* " (0 permits)", or "" if there is none. */
static const char *detail_of(struct outline *outline, struct thread_set threads)
{
	const char *detail = threads.items[0]->wait->detail;
	if (!detail)
		return "";
	bool is_shared = true;
	FOREACH (thread, threads)
		is_shared &= streq(detail, (*thread)->wait->detail);
	return arena_printf(&outline->arena, " (%s%s)",
	                    is_shared ? "" : "the first: ", clip(outline, detail, OBJECT_LENGTH_MAX));
}

/* Of a thread that is not known to wait. A saved dump lacks the kernel's state. */
static const char *state_in_dump(const struct outline *outline, const struct thread *thread)
{
	if (outline->report->capture.source != SOURCE_THREAD_DUMP || !thread->frames.count)
		return NULL;
	const struct frame *top = thread->frames.items[0];
	return top->kind == FRAME_NATIVE || top->native_method ? "in native code" : "in Java code";
}

const char *phrase_motion(struct outline *outline, const struct thread *thread)
{
	unsigned dumps = outline->report->capture.dumps;
	if (dumps < 2)
		return NULL;
	if (thread->still_dumps < 2)
		return thread->still_dumps ? "moved" : "only in the last dump";
	return arena_printf(&outline->arena, "still in %s %u dumps",
	                    thread->still_dumps < dumps ? "the last" : "all", thread->still_dumps);
}

const char *phrase_activity(struct outline *outline, struct thread_set threads)
{
	const struct thread *thread = threads.items[0];
	const struct wait *wait = thread->wait;
	bool one = threads.count == 1;
	if (!wait) {
		const char *state = thread->state ?: state_in_dump(outline, thread);
		return state ? arena_printf(&outline->arena, "%s %s", one ? "is" : "are", state) : NULL;
	}
	if (wait->kind == WAIT_SLEEP)
		return one ? "sleeps" : "sleep";
	return arena_printf(&outline->arena, "%s%s%s%s%s%s", one ? "waits" : "wait",
	                    wait_traits(wait->kind)->words.link, phrase_awaited(outline, wait),
	                    await_one_thing(threads) ? "" : " and others", detail_of(outline, threads),
	                    wait->timed && one ? " with a timeout" : "");
}

const char *phrase_relation(const struct wait *wait)
{
	if (wait->owners.count > 1 && !wait_has(wait, TRAIT_LOCK))
		return "held up by";
	return wait->owner_state == OWNER_INVALID ? "which is" : wait_traits(wait->kind)->words.relation;
}

const char *phrase_ownership(struct outline *outline, const struct wait *wait)
{
	const char *owner = phrase_owner(outline, wait);
	if (!owner)
		return "";
	const char *relation = phrase_relation(wait);
	return arena_printf(&outline->arena, "%s%s %s", *relation ? ", " : "", relation, owner);
}

static const char *owner_itself(struct outline *outline, const struct wait *wait)
{
	struct arena *arena = &outline->arena;
	const struct thread *thread = outline_thread(outline, wait->owner);
	const char *name = wait->owner_name && *wait->owner_name ? quote(outline, wait->owner_name) : NULL;
	const char *numbered = wait->owner ? arena_printf(arena, "thread %d", wait->owner) : "a thread";
	switch (wait->owner_state) {
	case OWNER_THREAD:
		if (thread)
			return phrase_thread(outline, thread, false);
		return name ?: numbered;
	case OWNER_ENDED:
		return arena_printf(arena, "%s, which has ended", name ?: numbered);
	case OWNER_INVALID:
		return "uninitialised or overwritten";
	case OWNER_PROCESS:
		return arena_printf(arena, "%s%s%s",
		                    wait->owner_pid ? arena_printf(arena, "process %d", wait->owner_pid)
		                                    : "another process",
		                    name ? " " : "", name ?: "");
	case OWNER_UNMOUNTED:
		return arena_printf(arena, "unmounted virtual thread%s%s", name ? " " : "", name ?: "");
	default:
		return NULL;
	}
}

const char *phrase_owner(struct outline *outline, const struct wait *wait)
{
	const char *owner = wait ? owner_itself(outline, wait) : NULL;
	if (owner && wait->owners.count > 1)
		owner = arena_printf(&outline->arena, "%s and %zu more", owner, wait->owners.count - 1);
	return owner && wait->inferred ? arena_printf(&outline->arena, "%s (inferred)", owner) : owner;
}

const char *phrase_function(struct outline *outline, const struct frame *frame)
{
	const char *name = frame->function ?: arena_strdup(&outline->arena, FRAME_LABEL(frame));
	if (!outline->options->all && frame->kind == FRAME_NATIVE)
		name = shorten_function(&outline->arena, name);
	return clip(outline, name, OBJECT_LENGTH_MAX);
}

const char *phrase_location(struct outline *outline, const struct frame *frame)
{
	struct arena *arena = &outline->arena;
	bool all = outline->options->all;
	const char *file = all ? frame->file : path_basename(frame->file),
		   *module = path_basename(frame->module);
	if (frame->native_method)
		return "native method";
	if (file && frame->line > 0)
		return arena_printf(arena, "%s:%d", clip(outline, file, NAME_LENGTH_MAX), frame->line);
	if (!module || !frame->function)
		return clip(outline, file ?: "", NAME_LENGTH_MAX);
	/* The offset is what turns into a line on a machine that has the debug file. */
	if (frame->has_offset && (all || frame->origin == ORIGIN_APPLICATION))
		return arena_printf(arena, "%s+0x%" PRIx64, clip(outline, module, NAME_LENGTH_MAX),
		                    frame->offset);
	return clip(outline, module, NAME_LENGTH_MAX);
}

/* `title` stands for a pid that is not known. */
static const char *process_with_title(struct arena *arena, const struct process_info *process,
                                      const char *title)
{
	const struct placement *place = &process->place;
	const char *facts[] = {
		process->main_class ?: path_basename(process->exe),
		process->jvm_version ? arena_printf(arena, "JDK %s", process->jvm_version) : NULL,
		unit_unless_container(process->unit),
		place->pod ? arena_printf(arena, "pod %s/%s", place->namespace ?: "", place->pod) : NULL,
		place->container ? arena_printf(arena, "container %s", place->container) : NULL,
	};
	const char *text = process->pid ? arena_printf(arena, "%d", process->pid) : title ?: "a process",
		   *opening = " (";
	for (size_t i = 0; i < ELEMENTS(facts); i++)
		if (facts[i])
			text = arena_printf(arena, "%s%s%s", text, TAKE(opening, ", "),
			                    text_clip(arena, facts[i], NAME_LENGTH_MAX));
	return *opening == ',' ? arena_printf(arena, "%s)", text) : text;
}

const char *phrase_process(struct arena *arena, const struct process_info *process)
{
	return process_with_title(arena, process, NULL);
}

const char *phrase_recovery(struct arena *arena, const struct process_info *process, const char *summary)
{
	return arena_printf(arena, "RECOVERED in %s: %s", phrase_process(arena, process), summary ?: "");
}

const char *phrase_verdict_word(const struct report *report, const struct finding *finding)
{
	static const char *const words[] = {
		[FINDING_STALL] = "STALL",
		[FINDING_ABANDONED] = "ABANDONED LOCK",
		[FINDING_DEADLOCK] = "DEADLOCK",
		[FINDING_CRASH] = "CRASH",
	};
	if (finding && report->oom)
		return "OOM KILL";
	if (finding)
		return words[finding->kind];
	if (report->capture.partial)
		return "INCONCLUSIVE";
	return report->capture.window_us ? "NO HANG" : "NO DEADLOCK";
}

static const char *nothing_found(struct outline *outline)
{
	const struct capture_info *capture = &outline->report->capture;
	struct arena *arena = &outline->arena;
	const char *text =
		text_count(arena, outline->report->threads.count + capture->threads_omitted, "thread");
	if (capture->source == SOURCE_THREAD_DUMP)
		text = arena_printf(arena, "%s in %s%s%s", text, text_count(arena, capture->dumps, "dump"),
		                    capture->window_us ? " over " : "",
		                    capture->window_us ? timespan_format(capture->window_us).text : "");
	else if (capture->window_us)
		text = arena_printf(arena, "%s watched for %s", text,
		                    timespan_format(capture->window_us).text);
	else
		text = arena_printf(arena, "%s; %s cannot show a stall", text,
		                    capture->source == SOURCE_LIVE ? "a single look (--window=0)" : "a file");
	if (outline->report->notes.count)
		text = arena_printf(arena, "%s; see %s below", text,
		                    text_count(arena, outline->report->notes.count, "note"));
	if (capture->partial)
		text = arena_printf(arena, "no hang found, but %s; %s",
		                    capture->source == SOURCE_THREAD_DUMP ? "the dump may hide one"
		                                                          : "not everything could be read",
		                    text);
	return text;
}

static const char *culprits(struct outline *outline, const struct finding *finding)
{
	static const char *const progress[] = {
		[PROGRESS_UNKNOWN] = "is stuck",     [PROGRESS_NONE] = "makes no progress",
		[PROGRESS_SPINNING] = "is spinning", [PROGRESS_WORKING] = "is slow but working",
		[PROGRESS_STARVED] = "gets no CPU",
	};
	struct arena *arena = &outline->arena;
	struct thread_set threads = outline_threads(outline, &finding->threads);
	const char *who = threads.count == 1 ? phrase_thread(outline, threads.items[0], false) : NULL;
	const struct oom *oom = outline->report->oom;
	if (oom)
		return arena_printf(arena, "%skilled by the kernel for memory",
		                    oom->probable ? "probably " : "");
	if (finding->kind == FINDING_CRASH) {
		const char *what = (finding->crash ? finding->crash->signal : NULL) ?: "a fatal error";
		return arena_printf(arena, "%s%s%s", clip(outline, what, NAME_LENGTH_MAX), who ? " in " : "",
		                    who ?: "");
	}
	if (finding->cause)
		return arena_printf(arena, "%s (%s); %s", cause_traits(finding->cause)->headline,
		                    cause_traits(finding->cause)->name,
		                    who ?: text_count(arena, finding->threads.count, "thread"));
	if (finding->kind == FINDING_STALL && who)
		return arena_printf(arena, "%s %s", who, progress[finding->progress]);
	return text_count(arena, finding->threads.count, "thread");
}

const char *phrase_verdict_rest(struct outline *outline, const struct finding *finding)
{
	struct arena *arena = &outline->arena;
	const char *file = path_basename(outline->report->capture.file);
	const char *text =
		arena_printf(arena, " in %s: %s",
	                     process_with_title(arena, &outline->report->process,
	                                        file ? clip(outline, file, NAME_LENGTH_MAX) : NULL),
	                     finding ? culprits(outline, finding) : nothing_found(outline));
	if (finding && finding->blocked.count)
		text = arena_printf(arena, "%s, %zu more blocked", text, finding->blocked.count);
	if (finding && finding->duration_us)
		text = arena_printf(arena, "%s, %sfor at least %s", text, finding->crash ? "stuck " : "",
		                    timespan_format(finding->duration_us).text);
	return text;
}

const char *phrase_headline(struct outline *outline)
{
	const struct report *report = outline->report;
	if (report->recovered)
		return phrase_recovery(&outline->arena, &report->process, report->recovered->summary);
	const struct finding *finding = report->findings.count ? report->findings.items : NULL;
	return arena_printf(&outline->arena, "%s%s", phrase_verdict_word(report, finding),
	                    phrase_verdict_rest(outline, finding));
}
