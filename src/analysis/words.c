#include "analysis/words.h"

#include "base/text.h"
#include "base/timespan.h"
#include "model/idioms.h"

#define WORD_LENGTH_MAX 100

const char *word_clipped(struct arena *arena, const char *text)
{
	return text_clip(arena, text, WORD_LENGTH_MAX);
}

const char *word_name(struct arena *arena, const struct thread *thread)
{
	const char *name = thread->virtual_thread ?: thread->name;
	return name ? arena_printf(arena, "\"%s\"", word_clipped(arena, name))
	            : arena_printf(arena, "thread %d", thread->tid);
}

const char *word_thread(struct arena *arena, const struct observed *observed)
{
	return word_name(arena, observed->thread);
}

/* Native threads inherit their creator's name, so namesakes get their ids. */
static const char *word_listed(struct arena *arena, const struct observed_vector *threads, size_t listed,
                               size_t index)
{
	const struct thread *thread = threads->items[index]->thread;
	const char *name = word_name(arena, thread);
	for (size_t i = 0; i < listed && thread->tid > 0; i++)
		if (i != index && streq(name, word_thread(arena, threads->items[i])))
			return arena_printf(arena, "%s (%d)", name, thread->tid);
	return name;
}

const char *word_threads(struct arena *arena, const struct observed_vector *threads, size_t limit)
{
	size_t listed = MIN(threads->count, limit);
	const char *text = word_listed(arena, threads, listed, 0);
	for (size_t i = 1; i < listed; i++)
		text = arena_printf(arena, "%s%s%s", text, i + 1 == threads->count ? " and " : ", ",
		                    word_listed(arena, threads, listed, i));
	return threads->count > limit ? arena_printf(arena, "%s and %zu more", text, threads->count - limit)
	                              : text;
}

const char *word_awaited(struct arena *arena, const struct wait *wait)
{
	const char *kind = wait_traits(wait->kind)->name;
	return wait->object ? arena_printf(arena, "%s %s", kind, word_clipped(arena, wait->object)) : kind;
}

const char *word_wait(struct arena *arena, const struct wait *wait)
{
	const char *awaited = word_awaited(arena, wait);
	return wait->detail ? arena_printf(arena, "%s, %s", awaited, word_clipped(arena, wait->detail))
	                    : awaited;
}

const char *word_place(struct arena *arena, const struct thread *thread, size_t first)
{
	for (size_t i = first; i < thread->frames.count; i++) {
		const struct frame *frame = thread->frames.items[i];
		if (frame->origin == ORIGIN_APPLICATION && (frame->function || frame->module) &&
		    !frame_is(frame, IDIOM_CXX_LIBRARY))
			return arena_printf(arena, " in %s", word_clipped(arena, FRAME_LABEL(frame)));
	}
	return "";
}

const char *word_span(struct arena *arena, uint64_t span_us)
{
	return arena_strdup(arena, timespan_format(span_us).text);
}

const char *word_waits(size_t threads)
{
	return threads == 1 ? "waits" : "wait";
}

const char *word_with_blocked(struct arena *arena, const char *text, const struct observed_vector *blocked)
{
	if (!blocked->count)
		return text;
	return arena_printf(arena, "%s; %s %s behind it", text, word_threads(arena, blocked, 1),
	                    word_waits(blocked->count));
}
