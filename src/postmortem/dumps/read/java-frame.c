#include "postmortem/dumps/read/java-frame.h"

#include <ctype.h>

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

struct frame_line {
	const struct frame *frame;
	struct frame_line *next; /* the one that followed it last time */
	char text[];
};

typedef const struct frame *frame_parser(struct arena *arena, const char *text);

static struct frame_line *find_line(struct dump_set *set, const char *text, frame_parser *parser)
{
	size_t size = strlen(text) + 1;
	uint64_t key = hash_mix_bytes(text, size);
	struct frame_line *line = map_get(&set->frame_lines, key);
	const struct frame *frame = line ? NULL : parser(&set->arena, text);
	if (!frame)
		return line;
	line = arena_alloc(&set->arena, 1, sizeof(*line) + size);
	line->frame = frame;
	memcpy(line->text, text, size);
	map_put(&set->frame_lines, key, line);
	return line;
}

/* A frame mostly has the caller that it had last time, and that is quicker to check than to look up. */
static const struct frame *recall(struct dump_set *set, const char *text, frame_parser *parser)
{
	struct frame_line *last = set->last_frame_line, *line = last ? last->next : NULL;
	if (!line || !streq(line->text, text))
		line = find_line(set, text, parser);
	if (last)
		last->next = line;
	set->last_frame_line = line;
	return line ? line->frame : NULL;
}

const struct frame *java_frame_parse(struct dump_set *set, const char *text)
{
	return recall(set, text, parse);
}

const struct frame *java_frame_parse_forced(struct dump_set *set, const char *text)
{
	return recall(set, text, parse_forced);
}
