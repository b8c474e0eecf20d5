#include "analysis/ignore-rule.h"

#include <ctype.h>
#include <inttypes.h>

#include "analysis/chance.h"
#include "base/text.h"
#include "base/utf8.h"
#include "model/idioms.h"
#include "model/origin.h"

/* What becomes a wildcard. Each includes those before it. */
enum wildcards {
	WILD_UNWRITABLE, /* what a line of the configuration cannot hold */
	WILD_CHANCE,
	WILD_NUMBERS,
};

static bool is_unwritable(uint32_t character, bool at_edge)
{
	if (unicode_is_unprintable(character))
		return true;
	return at_edge && character < 0x80 && strchr(" \"'\\", (int)character);
}

static const char *pattern_for(struct arena *arena, const char *text, enum wildcards wildcards)
{
	const char *end = text + strlen(text);
	char *pattern = arena_alloc(arena, end - text + 1, 1);
	size_t length = 0;
	for (const char *at = text; at < end;) {
		uint32_t character;
		size_t size = utf8_decode(at, end - at, &character);
		size_t token = wildcards >= WILD_CHANCE ? chance_token_length(text, at) : 0;
		bool wild = token || is_unwritable(character, at == text || at + size == end) ||
		            (wildcards >= WILD_NUMBERS && isdigit((unsigned char)*at));
		if (!wild) {
			memcpy(pattern + length, at, size);
			length += size;
		} else if (!length || pattern[length - 1] != '*') {
			pattern[length++] = '*';
		}
		at += token ?: size;
	}
	return pattern;
}

static bool has_lasting_name(const struct frame *frame)
{
	if (frame->kind == FRAME_JAVA)
		return frame->function && !frame_is(frame, IDIOM_GENERATED);
	return (frame->function || frame->module) && !frame_is(frame, IDIOM_CXX_LIBRARY);
}

static const char *frame_pattern(struct arena *arena, const struct frame *frame)
{
	if (frame->function)
		return pattern_for(arena, frame->function, WILD_UNWRITABLE);
	/* Jars unpack their libraries under random names. The offset stays the same. */
	const char *module = pattern_for(arena, path_basename(frame->module), WILD_CHANCE);
	if (!frame->has_offset)
		return module;
	return arena_printf(arena, "%s+0x%" PRIx64, module, frame->offset);
}

static const char *frame_rule(struct arena *arena, const struct thread *thread)
{
	/* A GPU's driver is in another frame next time, and serves every caller. */
	for (size_t i = thread->wait ? thread->wait->call_frames : 0; i < thread->frames.count; i++) {
		const struct frame *frame = thread->frames.items[i];
		bool serves_every_caller = frame->module && module_only_synchronises(frame->module);
		if (frame->origin == ORIGIN_APPLICATION && !serves_every_caller && has_lasting_name(frame))
			return arena_printf(arena, "IgnoreFrame=%s", frame_pattern(arena, frame));
	}
	return NULL;
}

static const char *thread_rule(struct arena *arena, const struct thread *thread, enum wildcards wildcards)
{
	const char *name = thread->virtual_thread ?: thread->name;
	const char *pattern = pattern_for(arena, name ?: "", wildcards);
	if (!pattern[strspn(pattern, "*")])
		return NULL;
	return arena_printf(arena, "IgnoreThread=%s", pattern);
}

const char *cause_ignore_rule(struct arena *arena, const struct cause *cause)
{
	const struct thread *thread = cause->threads.items[0]->thread;
	/* A thread that runs will be in another frame next time. */
	const char *rule = cause->progress == PROGRESS_NONE ? frame_rule(arena, thread) : NULL;
	if (rule)
		return rule;
	/* Every pool may have names like this one, and their other stalls should still be told. */
	return thread_rule(arena, thread, cause_is_leaked_lock(cause) ? WILD_CHANCE : WILD_NUMBERS);
}
