#include "postmortem/dumps/read/java-frame.h"

#include <ctype.h>

#include "base/hash.h"
#include "base/text.h"
#include "postmortem/android-frame.h"
#include "postmortem/scan.h"

/* A loader and a module stand before slashes. So does the name of a hidden class, but a number follows. */
static const char *skip_module(const char *name, const char *end)
{
	for (const char *at = end; at > name; at--)
		if (at[-1] == '/' && !isdigit((unsigned char)*at))
			return at;
	return name;
}

/* "java.base@17/Thread.java:840", "Native Method", "Unknown Source:4", "Main.java:~43" */
static void parse_location(struct arena *arena, const char *text, const char *end, struct frame *frame)
{
	const char *slash = memrchr(text, '/', end - text);
	const char *file = slash ? slash + 1 : text, *colon = memrchr(file, ':', end - file);
	frame->native_method = starts_with_any(file, STRINGS("Native Method", "Native method"));
	if (frame->native_method || starts_with(file, "Unknown Source"))
		return;
	frame->file = copy_span(arena, file, colon ?: end);
	if (colon)
		scan_id(colon + 1 + (colon[1] == '~'), &frame->line);
}

static struct frame *new_frame(struct arena *arena, const char *name, const char *end)
{
	name = skip_module(name, end);
	if (!memchr(name, '.', end - name))
		return NULL;
	struct frame *frame = ARENA_NEW(arena, struct frame);
	*frame = (struct frame){.kind = FRAME_JAVA, .function = copy_span(arena, name, end)};
	frame->origin = android_origin(frame);
	return frame;
}

static const struct frame *parse(struct arena *arena, const char *text)
{
	const char *close = strrchr(text, ')'), *open = close ? memrchr(text, '(', close - text) : NULL;
	struct frame *frame = open ? new_frame(arena, text, open) : NULL;
	if (frame)
		parse_location(arena, open + 1, close, frame);
	return frame;
}

static const struct frame *parse_forced(struct arena *arena, const char *text)
{
	const char *open = strchr(text, '(');
	struct frame *frame = contains(open, ") @bci=") ? new_frame(arena, text, open) : NULL;
	if (frame)
		scan_id(scan_past(open, ", line="), &frame->line);
	return frame;
}

static const struct frame *recall(struct dump_set *set, const char *text,
                                  const struct frame *(*parser)(struct arena *, const char *))
{
	uint64_t key = hash_string(HASH_START, text);
	const struct frame *frame = map_get(&set->frames, key);
	if (!frame && (frame = parser(&set->arena, text)))
		map_put(&set->frames, key, (void *)frame);
	return frame;
}

const struct frame *java_frame_parse(struct dump_set *set, const char *text)
{
	return recall(set, text, parse);
}

const struct frame *java_frame_parse_forced(struct dump_set *set, const char *text)
{
	return recall(set, text, parse_forced);
}
