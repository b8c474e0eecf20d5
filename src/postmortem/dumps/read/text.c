#include "postmortem/dumps/read/text.h"

#include "base/text.h"
#include "base/utf8.h"
#include "postmortem/dumps/read/header.h"
#include "postmortem/dumps/read/jvm-section.h"
#include "postmortem/dumps/read/landmarks.h"
#include "postmortem/dumps/read/mend.h"
#include "postmortem/dumps/read/native-frame.h"
#include "postmortem/dumps/read/stack.h"
#include "postmortem/scan.h"

struct reader {
	struct dump_set *set;
	struct line_cursor cursor;
	struct dump heading; /* what is known of the next dump, until its first thread comes */
	struct dump *dump;
	struct map identities; /* of its threads */
	struct stack_reader stack;
	struct jvm_section section;
	bool in_section;
};

static void end_dump(struct reader *reader)
{
	struct dump *dump = TAKE_PTR(reader->dump);
	stack_reader_switch(&reader->stack, reader->set, NULL);
	reader->in_section = false;
	if (!dump)
		return;
	jvm_section_apply(&reader->section, reader->set, dump);
	map_done(&reader->identities);
	reader->identities = (struct map){0};
	if (dump->format == DUMP_NATIVE)
		FOREACH (thread, dump->threads)
			native_frames_find_vm(reader->set, (*thread)->model.frames.items,
			                      (*thread)->model.frames.count);
	if (!dump->threads.count)
		reader->set->dumps.count--;
}

static void start_dump(struct reader *reader, enum dump_format format)
{
	end_dump(reader);
	reader->heading.format = format;
	reader->dump = dump_set_add(reader->set, &reader->heading);
	reader->heading = (struct dump){0};
}

/* Not every format marks where a dump starts. */
static bool belongs_to_dump(const struct reader *reader, const struct header *header)
{
	const struct dump *dump = reader->dump;
	if (!dump || dump->has_end)
		return false;
	uint64_t identity = dump_thread_identity(&header->thread);
	return !identity || !dump->threads.count ||
	       (header->format == dump->format && !map_get(&reader->identities, identity));
}

static void start_thread(struct reader *reader, const struct header *header)
{
	if (!belongs_to_dump(reader, header))
		start_dump(reader, header->format);
	struct dump *dump = reader->dump;
	if (!dump->threads.count)
		dump->format = header->format;
	struct dump_thread *thread = dump_add_thread(reader->set, dump, &header->thread);
	map_put(&reader->identities, dump_thread_identity(thread), thread);
	stack_reader_switch(&reader->stack, reader->set, thread);
	reader->in_section = false;
	dump->has_other_encoding |= contains(thread->model.name, UTF8_REPLACEMENT_TEXT);
}

static bool parse_header(struct reader *reader, const char *line)
{
	struct header header;
	if (header_parse(reader->set, line, &header)) {
		const char *next = line_ahead(&reader->cursor, 1);
		/* A logger may well print something in quotes above an exception's trace. */
		if (header.is_bare &&
		    !(reader->dump ? line_starts_stack(next) : !!starts_with(next, STATE_LINE)))
			return false;
		/* jhsdb's headers are like jstack's. */
		if (header.format == DUMP_HOTSPOT &&
		    (reader->dump ?: &reader->heading)->format == DUMP_FORCED)
			header.format = DUMP_FORCED;
		start_thread(reader, &header);
		return true;
	}
	/* A second state is another thread's, whose header is lost. */
	const struct dump_thread *thread = reader->stack.thread;
	if (starts_with(line, STATE_LINE) &&
	    (!thread || reader->stack.frames.count || reader->stack.has_state))
		start_thread(reader, &(struct header){.format = DUMP_HOTSPOT});
	return false;
}

static bool parse_section(struct reader *reader, const char *line)
{
	if (jvm_section_starts_at(line)) {
		if (!reader->dump)
			start_dump(reader, reader->heading.format);
		stack_reader_switch(&reader->stack, reader->set, NULL);
		jvm_section_start(&reader->section);
		reader->in_section = true;
		return true;
	}
	if (!reader->in_section)
		return false;
	/* The section's entries may move in memory, so the stack of one is put away first. */
	if (*line == '"' || jvm_section_ends_at(line))
		stack_reader_switch(&reader->stack, reader->set, NULL);
	reader->in_section = !jvm_section_ends_at(line);
	return !reader->in_section ||
	       jvm_section_parse(&reader->section, reader->set, line, &reader->stack.thread);
}

static bool parse_end(struct reader *reader, const char *line)
{
	if (!reader->dump || !landmark_is_end(line))
		return false;
	stack_reader_switch(&reader->stack, reader->set, NULL);
	reader->dump->has_end = true;
	scan_id(scan_past(line, "(process "), &reader->dump->pid);
	return true;
}

/* Takes a line without its prefix. Returns false if it is no part of a dump. */
static bool parse_line(struct reader *reader, const char *line)
{
	size_t next = reader->cursor.next;
	line = line_mended(&reader->cursor, line);
	if (parse_section(reader, line) || parse_header(reader, line) || parse_end(reader, line) ||
	    (reader->stack.thread && stack_reader_parse(&reader->stack, reader->set, reader->dump, line)))
		return true;
	reader->cursor.next = next;
	return false;
}

static const char *line_before(const struct reader *reader, size_t distance)
{
	size_t next = reader->cursor.next;
	return next > distance ? reader->cursor.lines->items[next - 1 - distance] : "";
}

static bool parse_start(struct reader *reader, const char *line)
{
	struct dump heading;
	const char *start = landmark_parse_start(reader->set, line_before(reader, 1), line, &heading);
	if (!start)
		return false;
	end_dump(reader);
	reader->heading = heading;
	reader->cursor.prefix = (struct line_prefix){line, start - line};
	/* jcmd puts "4242:" above the time. */
	pid_t pid = 0;
	if (streq(scan_id(line_before(reader, 2), &pid), ":"))
		reader->heading.pid = pid;
	return true;
}

/* Where no line starts a dump, its first header shows the prefix. */
static bool parse_behind_new_prefix(struct reader *reader, const char *line)
{
	const char *start = header_find(line) ?: strstr(line, "Found one Java-level deadlock");
	if (!start || start == line)
		return false;
	struct line_prefix old = TAKE(reader->cursor.prefix, ((struct line_prefix){line, start - line}));
	if (parse_line(reader, start))
		return true;
	reader->cursor.prefix = old;
	return false;
}

/* A time just above the first thread is the dump's, if no line of its own starts it. */
static void take_time_from_above(struct reader *reader, const char *line)
{
	struct dump *dump = reader->dump;
	if (dump && dump->threads.count == 1 && !dump->time_us && !reader->stack.frames.count &&
	    !dump_time_parse(line, dump))
		dump_time_parse(line_before(reader, 1), dump);
}

static void read_line(struct reader *reader, const char *line)
{
	const char *plain = line_ahead(&reader->cursor, 0);
	const struct dump *dump = reader->dump;
	if (parse_line(reader, line) || (plain != line && parse_line(reader, plain)) ||
	    parse_behind_new_prefix(reader, line)) {
		if (reader->dump != dump)
			take_time_from_above(reader, line);
		return;
	}
	if (parse_start(reader, line))
		return;
	landmark_parse_fact(reader->set, plain, &reader->heading);
	if (reader->stack.thread)
		stack_reader_pass_over(&reader->stack, plain);
}

void dumps_read_text(struct dump_set *set, const struct lines *lines)
{
	struct reader reader = {.set = set, .cursor.lines = lines};
	while (reader.cursor.next < lines->count && !dump_set_is_full(set))
		read_line(&reader, lines->items[reader.cursor.next++]);
	end_dump(&reader);
	stack_reader_done(&reader.stack);
	free(reader.cursor.mended);
}
