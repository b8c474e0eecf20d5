#include "postmortem/dumps/read/stack.h"

#include "base/text.h"
#include "postmortem/dumps/read/header.h"
#include "postmortem/dumps/read/java-frame.h"
#include "postmortem/dumps/read/lock-line.h"
#include "postmortem/dumps/read/native-frame.h"
#include "postmortem/dumps/read/other-layouts.h"
#include "postmortem/lines.h"
#include "postmortem/scan.h"

#define STACK_IS_CUT "the dump leaves out its outer frames"

void stack_reader_done(struct stack_reader *reader)
{
	free(reader->frames.items);
	free(reader->holds.items);
}

/* jstack prints a carrier's frames first, though the virtual thread runs on top of them. */
static void put_carrier_outside(struct stack_reader *reader)
{
	size_t outer = reader->carrier_frames, inner = reader->frames.count - outer;
	for (size_t i = 0; i < outer; i++) {
		const struct frame *frame = reader->frames.items[i];
		VECTOR_ADD(&reader->frames, frame);
	}
	reader->frames.count -= outer;
	memmove(reader->frames.items, reader->frames.items + outer, (inner + outer) * sizeof(void *));
	FOREACH (hold, reader->holds)
		if (hold->frame >= 0)
			hold->frame += hold->frame >= (int)outer ? -(int)outer : (int)inner;
}

void stack_reader_switch(struct stack_reader *reader, struct dump_set *set, struct dump_thread *next)
{
	struct dump_thread *thread = reader->thread;
	if (thread) {
		if (reader->carrier_frames)
			put_carrier_outside(reader);
		dump_set_stack(set, &thread->model, reader->frames.items, reader->frames.count);
		ARENA_KEEP(&set->arena, thread->holds, reader->holds);
		if (reader->may_lack_frames)
			thread->model.stack_note =
				"an exception was logged in its midst, so frames may be missing";
	}
	reader->frames.count = reader->holds.count = 0;
	*reader = (struct stack_reader){next, .frames = reader->frames, .holds = reader->holds};
}

static bool has_outermost_frame(const struct stack_reader *reader)
{
	const struct frame *last =
		reader->frames.count ? reader->frames.items[reader->frames.count - 1] : NULL;
	return reader->thread->model.stack_note ||
	       (last && (ends_with(last->function, "Thread.run") || ends_with(last->function, ".main")));
}

static void add_frame(struct stack_reader *reader, const struct frame *frame)
{
	if (reader->skips_frames || reader->in_synchronizers) {
		reader->is_over = reader->in_synchronizers || has_outermost_frame(reader);
		reader->may_lack_frames |= !reader->is_over;
		return;
	}
	if (reader->frames.count < DUMP_FRAMES_MAX)
		VECTOR_ADD(&reader->frames, frame);
	else
		reader->thread->model.stack_note = "its outer frames were not read";
}

static void add_hold(struct stack_reader *reader, struct dump_lock lock)
{
	int frame = reader->in_synchronizers ? -1 : (int)reader->frames.count - 1;
	if (lock.id)
		VECTOR_ADD(&reader->holds, (struct dump_hold){lock, frame, reader->in_synchronizers});
}

/* Up to JDK 24 Thread.dump_to_file has no "at", and mail may leave it on the line before. */
static bool is_bare_java_frame(const char *line)
{
	const char *open = strchr(line, '(');
	return open && ends_with(open, ")") && !memchr(line, ' ', open - line);
}

static const struct frame *parse_frame(struct dump_set *set, struct dump_thread *thread, const char *line)
{
	const char *rest;
	if ((rest = starts_with(line, "at ")))
		return java_frame_parse(set, rest);
	if ((rest = starts_with(line, "native: ")) || *line == '#')
		return native_frame_parse(set, rest ?: line, &thread->native_wanted);
	if ((rest = skip_bullet(line)))
		return contains(rest, " @bci=") ? java_frame_parse_forced(set, rest) : NULL;
	return is_bare_java_frame(line) ? java_frame_parse(set, line) : NULL;
}

static bool parse_lock(struct stack_reader *reader, struct dump_set *set, struct dump *dump, const char *line)
{
	struct dump_lock held = {0};
	/* They belong to a thread whose header was not understood. */
	if (reader->is_over) {
		bool is_lock_line = lock_line_parse(set, line, &(struct dump_thread){0}, &held);
		dump->damaged_lines += is_lock_line;
		return is_lock_line;
	}
	enum lock_line kind = lock_line_parse(set, line, reader->thread, &held);
	if (!kind && reader->in_synchronizers && lock_parse(set, skip_bullet(line) ?: line, &held))
		kind = LOCK_LINE_HOLD;
	if (kind == LOCK_LINE_HOLD)
		add_hold(reader, held);
	dump->damaged_lines += kind == LOCK_LINE_DAMAGED;
	/* An exception's trace has no such lines, so this is the thread's own stack again. */
	reader->skips_frames &= !kind || has_outermost_frame(reader);
	return kind;
}

bool stack_reader_parse(struct stack_reader *reader, struct dump_set *set, struct dump *dump,
                        const char *line)
{
	struct dump_thread *thread = reader->thread;
	const struct frame *frame = parse_frame(set, thread, line);
	if (frame) {
		/* Android's native frames run on into compiled Java code, which it then lists again. */
		if (!starts_with(line, "native: ") || frame->kind == FRAME_NATIVE)
			add_frame(reader, frame);
	} else if (starts_with_any(line, STRINGS("Locked ownable synchronizers", "Locked synchronizers",
	                                         "Number of locked synchronizers"))) {
		reader->is_over &= reader->in_synchronizers;
		reader->in_synchronizers = dump->lists_synchronizers = true;
	} else if (starts_with(line, "Mounted virtual thread")) {
		reader->carrier_frames = reader->frames.count;
	} else if (streq(line, "...")) {
		thread->model.stack_note = STACK_IS_CUT;
	} else if (starts_with(line, "at ")) {
		dump->damaged_lines += !reader->skips_frames;
	} else {
		reader->has_state |= starts_with(line, STATE_LINE) != NULL;
		return parse_lock(reader, set, dump, line) ||
		       (!reader->frames.count && (header_parse_addition(set, line, thread) ||
		                                  other_addition_parse(set, line, thread))) ||
		       starts_with_any(line, STRINGS("- None", "- eliminated ", "- lock is eliminated"));
	}
	return true;
}

void stack_reader_pass_over(struct stack_reader *reader, const char *line)
{
	bool is_java = !reader->frames.count || reader->frames.items[0]->kind == FRAME_JAVA;
	if (is_java && (has_outermost_frame(reader) ||
	                contains_any(line, STRINGS("Exception", "Error", "Throwable", "Caused by: "))))
		reader->skips_frames = true;
}

bool line_starts_stack(const char *line)
{
	return starts_with_any(line, STRINGS(STATE_LINE, "| group=", "| sysTid=", "#0 ", "#00 ")) ||
	       line_is_java_frame(line) || is_bare_java_frame(line);
}

const char *line_find_stack(const char *line)
{
	const char *frame = strstr(line, " at ");
	if (frame && is_bare_java_frame(frame + strlen(" at ")))
		return frame + 1;
	return strstr(line, STATE_LINE);
}
