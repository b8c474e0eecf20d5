#include "analysis/cause.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"
#include "base/timespan.h"
#include "base/utf8.h"
#include "model/names.h"

#define NAMES_LISTED 3
#define WORD_LENGTH_MAX 100

static const char *clipped(struct arena *arena, const char *text)
{
	size_t length = text_length_within(text, WORD_LENGTH_MAX);
	return text[length] ? arena_printf(arena, "%.*s...", (int)length, text) : text;
}

static const char *quoted_name(struct arena *arena, const struct observed *observed)
{
	const struct thread *thread = observed->thread;
	const char *name = thread->virtual_thread ?: thread->name;
	return name ? arena_printf(arena, "\"%s\"", clipped(arena, name))
	            : arena_printf(arena, "thread %d", thread->tid);
}

static const char *names(struct arena *arena, const struct observed_vector *threads, size_t limit)
{
	const char *text = quoted_name(arena, threads->items[0]);
	for (size_t i = 1; i < MIN(threads->count, limit); i++)
		text = arena_printf(arena, "%s%s%s", text, i + 1 == threads->count ? " and " : ", ",
		                    quoted_name(arena, threads->items[i]));
	return threads->count > limit ? arena_printf(arena, "%s and %zu more", text, threads->count - limit)
	                              : text;
}

static const char *awaited(struct arena *arena, const struct wait *wait)
{
	const char *kind = name_of(&wait_kind_names, wait->kind);
	return wait->object ? arena_printf(arena, "%s %s", kind, clipped(arena, wait->object)) : kind;
}

static const char *waits(const struct observed_vector *threads)
{
	return threads->count == 1 ? "waits" : "wait";
}

static const char *summarise_cycle(struct arena *arena, const struct cause *cause)
{
	const struct observed_vector *threads = &cause->threads;
	const struct wait *first = threads->items[0]->thread->wait;
	const char *objects = awaited(arena, first);
	for (size_t i = 1; i < MIN(threads->count, NAMES_LISTED + 1); i++)
		objects = arena_printf(arena, "%s, %s", objects,
		                       i < NAMES_LISTED ? awaited(arena, threads->items[i]->thread->wait)
		                                        : "...");
	return arena_printf(arena, "%s %s %s%s: %s", names(arena, threads, NAMES_LISTED), waits(threads),
	                    threads->count == 1   ? "for itself"
	                    : threads->count == 2 ? "for each other"
	                                          : "in a ring",
	                    cause->kind == FINDING_STALL ? " until a timeout ends it" : "", objects);
}

static const char *summarise_abandoned(struct arena *arena, const struct cause *cause)
{
	const struct wait *wait = cause->threads.items[0]->thread->wait;
	const char *why = wait->owner_state == OWNER_INVALID ? "which is uninitialised or overwritten"
	                  : wait->owner_name ? arena_printf(arena, "whose owner \"%s\" has ended",
	                                                    clipped(arena, wait->owner_name))
	                                     : "whose owner has ended";
	return arena_printf(arena, "%s %s for %s, %s", names(arena, &cause->threads, 2),
	                    waits(&cause->threads), awaited(arena, wait), why);
}

static const struct frame *innermost_application_frame(const struct thread *thread)
{
	FOREACH (frame, thread->frames)
		if ((*frame)->origin == ORIGIN_APPLICATION && ((*frame)->function || (*frame)->module) &&
		    !starts_with_any((*frame)->function, STRINGS("std::", "__gthread")))
			return *frame;
	return NULL;
}

static const char *evidence(struct arena *arena, const struct cause *cause)
{
	const struct activity *activity = &cause->threads.items[0]->activity;
	const char *span = arena_strdup(arena, timespan_format(activity_span_us(activity)).text);
	unsigned percent = activity_cpu_percent(activity);
	if (cause->progress == PROGRESS_NONE)
		return arena_printf(arena, "did not run in %s", span);
	if (cause->progress == PROGRESS_SPINNING)
		return percent ? arena_printf(arena,
		                              "used %u%% of a CPU in one place and moved no data in %s",
		                              percent, span)
		               : "woke only to wait again, and moved no data";
	if (activity->bytes_moved)
		return arena_printf(arena, "moved %" PRIu64 " bytes in %s", activity->bytes_moved, span);
	if (activity->moved)
		return arena_printf(arena, "moved through its code, at %u%% of a CPU, in %s", percent, span);
	return cause->threads.items[0]->thread->role == ROLE_VM ? "has busy worker threads"
	                                                        : "was at work a moment ago";
}

/* A pool's thread holds no lock of its own between two tasks. */
static bool leaked_a_lock(const struct cause *cause)
{
	const struct thread *owner = cause->threads.items[0]->thread;
	const struct wait *wait = cause->waiter->thread->wait;
	return wait && wait->owner == owner->tid &&
	       (wait->kind == WAIT_JAVA_LOCK || wait->kind == WAIT_MUTEX || wait->kind == WAIT_RWLOCK) &&
	       thread_has_frame(owner, STRINGS("java.util.concurrent.ThreadPoolExecutor.getTask",
	                                       "java.util.concurrent.ForkJoinPool.awaitWork"));
}

static const char *summarise_leak(struct arena *arena, const struct cause *cause)
{
	return arena_printf(
		arena,
		"%s is idle in its pool but holds %s: an earlier task did not unlock it, and %s waits for it",
		names(arena, &cause->threads, 1), awaited(arena, cause->waiter->thread->wait),
		quoted_name(arena, cause->waiter));
}

static const char *summarise_stall(struct arena *arena, const struct cause *cause)
{
	const struct thread *thread = cause->threads.items[0]->thread;
	const struct frame *frame = innermost_application_frame(thread);
	const char *where = frame ? arena_printf(arena, " in %s", clipped(arena, FRAME_LABEL(frame))) : "";
	const char *wait = thread->wait && cause->progress != PROGRESS_WORKING
	                           ? arena_printf(arena, " (%s)", awaited(arena, thread->wait))
	                           : "";
	const char *text = arena_printf(arena, "%s%s%s %s", names(arena, &cause->threads, 2), where, wait,
	                                evidence(arena, cause));
	if (cause->waiter->activity.last.exiting)
		return arena_printf(arena, "%s; the process has begun to exit and cannot finish", text);
	if (!cause->blocked.count)
		return text;
	return arena_printf(arena, "%s; %s %s behind it", text, names(arena, &cause->blocked, 1),
	                    waits(&cause->blocked));
}

const char *cause_summary(struct arena *arena, const struct cause *cause)
{
	return cause->is_cycle                    ? summarise_cycle(arena, cause)
	       : cause->kind == FINDING_ABANDONED ? summarise_abandoned(arena, cause)
	       : leaked_a_lock(cause)             ? summarise_leak(arena, cause)
	                                          : summarise_stall(arena, cause);
}

/* What a line of the configuration cannot hold becomes a wildcard, and so may numbers. */
static const char *pattern_for(struct arena *arena, const char *text, bool any_number)
{
	size_t left = strlen(text), length = 0;
	char *pattern = arena_alloc(arena, left + 1, 1);
	for (size_t step; left; text += step, left -= step) {
		uint32_t character;
		step = utf8_decode(text, left, &character);
		bool at_edge = length == 0 || step == left;
		if (!unicode_is_unprintable(character) && !(at_edge && strchr(" \"'\\", *text)) &&
		    !(any_number && isdigit((unsigned char)*text))) {
			memcpy(pattern + length, text, step);
			length += step;
		} else if (!length || pattern[length - 1] != '*') {
			pattern[length++] = '*';
		}
	}
	return pattern;
}

const char *cause_ignore_rule(struct arena *arena, const struct cause *cause)
{
	const struct thread *thread = cause->threads.items[0]->thread;
	/* A thread that runs will be in another frame next time. */
	const struct frame *frame =
		cause->progress == PROGRESS_NONE ? innermost_application_frame(thread) : NULL;
	if (frame)
		return arena_printf(arena, "IgnoreFrame=%s", pattern_for(arena, FRAME_LABEL(frame), false));
	const char *name = thread->virtual_thread ?: thread->name;
	/* Every pool may have names like this one, and their other stalls should still be told. */
	bool any_number = !leaked_a_lock(cause);
	return name && *name ? arena_printf(arena, "IgnoreThread=%s", pattern_for(arena, name, any_number))
	                     : NULL;
}
