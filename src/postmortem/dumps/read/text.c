#include "postmortem/dumps/read/text.h"

#include "base/text.h"
#include "base/timespan.h"
#include "base/utf8.h"
#include "postmortem/dumps/read/header.h"
#include "postmortem/dumps/read/jvm-section.h"
#include "postmortem/dumps/read/landmarks.h"
#include "postmortem/dumps/read/mend.h"
#include "postmortem/dumps/read/native-frame.h"
#include "postmortem/dumps/read/other-layouts.h"
#include "postmortem/dumps/read/stack.h"
#include "postmortem/scan.h"

/* A logger takes no longer than this from one thread of a dump to the next. */
#define PAUSE_MAX_US (2 * SEC)

struct reader {
	struct dump_set *set;
	struct line_cursor cursor;
	size_t line_index; /* of the one that is being read; the cursor goes on to its continuations */
	bool is_behind_new_prefix;

	struct dump heading; /* what is known of the next dump, until its first thread comes */
	bool has_heading;

	struct dump *dump;
	bool has_landmark; /* at its start, so the next one will have one too */
	uint64_t last_stamp_us;
	struct map identities; /* of its threads */
	struct stack_reader stack;
	struct jvm_section section;
	bool in_section;
};

/* Without, its headers are just lines of a log. */
static bool has_evidence(const struct dump *dump)
{
	FOREACH (thread, dump->threads)
		if ((*thread)->model.frames.count || (*thread)->wanted.id)
			return true;
	return false;
}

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
			native_frames_find_vm(reader->set, &(*thread)->model);
	if (!dump->threads.count || (!reader->has_landmark && !has_evidence(dump))) {
		free(dump->threads.items);
		reader->set->dumps.count--;
	}
}

static void start_dump(struct reader *reader, enum dump_format format)
{
	end_dump(reader);
	reader->heading.format = format;
	reader->dump = dump_set_add(reader->set, &reader->heading);
	reader->heading = (struct dump){0};
	reader->has_landmark = TAKE(reader->has_heading, false);
	reader->last_stamp_us = 0;
}

static const char *line_before(const struct reader *reader, size_t distance)
{
	return reader->line_index >= distance ? reader->cursor.lines->items[reader->line_index - distance]
	                                      : "";
}

/* Of the header that is being read: the time in its prefix, or else on the line above. */
struct stamp {
	struct dump_time time;
	bool stands_alone; /* on its line, so no logger has put it there */
};

static struct stamp stamp_of_header(const struct reader *reader)
{
	struct stamp stamp = {0};
	if (!dump_time_parse(line_before(reader, 0), &stamp.time))
		stamp.stands_alone = streq(dump_time_parse(line_before(reader, 1), &stamp.time), "");
	return stamp;
}

/* Not every format marks where a dump starts. */
static bool belongs_to_dump(const struct reader *reader, const struct header *header,
                            const struct stamp *stamp)
{
	const struct dump *dump = reader->dump;
	if (!dump || dump->has_end)
		return false;
	if (!dump->threads.count)
		return true;
	bool comes_later = reader->last_stamp_us && stamp->time.us > reader->last_stamp_us + PAUSE_MAX_US;
	if (!reader->has_landmark && (stamp->stands_alone || comes_later))
		return false;
	uint64_t identity = dump_thread_identity(&header->thread);
	const struct dump_thread *twin = map_get(&reader->identities, identity);
	/* A server may rename a thread between two dumps, but then a landmark will have come between. */
	bool is_repeated = twin && (!reader->has_landmark || twin->model.name == header->thread.model.name);
	return !identity || (header->format == dump->format && !is_repeated);
}

static void start_thread(struct reader *reader, const struct header *header)
{
	struct stamp stamp = stamp_of_header(reader);
	if (!belongs_to_dump(reader, header, &stamp))
		start_dump(reader, header->format);
	struct dump *dump = reader->dump;
	if (!dump->threads.count) {
		dump->format = header->format;
		dump->time = dump->time.us ? dump->time : stamp.time;
	}
	reader->last_stamp_us = stamp.time.us ?: reader->last_stamp_us;

	struct dump_thread *thread = dump_add_thread(reader->set, dump, &header->thread);
	map_put(&reader->identities, dump_thread_identity(thread), thread);
	stack_reader_switch(&reader->stack, reader->set, thread);
	reader->in_section = false;
	dump->has_other_encoding |= contains(thread->model.name, UTF8_REPLACEMENT_TEXT);
}

/* A program's own log can have lines that look like headers, even above an exception's trace. */
static bool is_credible(const struct reader *reader, const struct header *header)
{
	const struct dump *dump = reader->dump;
	const char *next = line_ahead(&reader->cursor, 1);
	if (header->is_bare)
		return dump ? line_starts_stack(next) : starts_with(next, STATE_LINE) != NULL;
	if (!dump || dump->has_end || !dump->threads.count || header->format == dump->format)
		return true;
	return !reader->is_behind_new_prefix && line_starts_stack(next);
}

/* jhsdb's headers are like jstack's, and those of some test runners are like Android's. */
static enum dump_format format_in_context(const struct reader *reader, enum dump_format format)
{
	if (format == DUMP_HOTSPOT && (reader->dump ?: &reader->heading)->format == DUMP_FORCED)
		return DUMP_FORCED;
	if (format == DUMP_ANDROID && starts_with(line_ahead(&reader->cursor, 1), STATE_LINE))
		return DUMP_MXBEAN;
	return format;
}

static bool parse_header(struct reader *reader, const char *line)
{
	struct header header;
	if (starts_with(line, "at "))
		return false;
	if (header_parse(reader->set, line, &header) ||
	    other_header_parse(reader->set, line, line_ahead(&reader->cursor, 1), &header)) {
		header.format = format_in_context(reader, header.format);
		if (!is_credible(reader, &header))
			return false;
		start_thread(reader, &header);
		return true;
	}
	/* A second state is another thread's, whose header is lost. */
	const struct dump_thread *thread = reader->stack.thread;
	if (starts_with(line, STATE_LINE) &&
	    (!thread || reader->stack.frames.count || reader->stack.has_state)) {
		start_thread(reader, &(struct header){.format = DUMP_HOTSPOT});
		reader->dump->damaged_lines++;
	}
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
	if (reader->stack.thread && !reader->in_section && line_is_java_frame(line))
		return stack_reader_parse(&reader->stack, reader->set, reader->dump, line);
	size_t next = reader->cursor.next;
	line = line_mended(&reader->cursor, line);
	if (parse_section(reader, line) || parse_header(reader, line) || parse_end(reader, line) ||
	    (reader->stack.thread && stack_reader_parse(&reader->stack, reader->set, reader->dump, line)))
		return true;
	reader->cursor.next = next;
	return false;
}

static bool parse_start(struct reader *reader, const char *line)
{
	struct dump heading;
	const char *start = landmark_parse_start(reader->set, line_before(reader, 1), line, &heading);
	if (!start)
		return false;
	end_dump(reader);
	reader->heading = heading;
	reader->has_heading = true;
	reader->cursor.prefix = (struct line_prefix){line, start - line};
	/* jcmd puts "4242:" above the time. */
	pid_t pid = 0;
	if (streq(scan_id(line_before(reader, 2), &pid), ":"))
		reader->heading.pid = pid;
	return true;
}

/* Where the line has something of a dump behind a prefix, or NULL. */
static const char *find_behind_prefix(const struct reader *reader, const char *line)
{
	const char *start = header_find(line) ?: strstr(line, "Found one Java-level deadlock");
	/* A logger may put more before a header than before the lines below it. */
	if (!start && reader->stack.thread && !reader->stack.frames.count)
		start = line_find_stack(line);
	return start == line ? NULL : start;
}

/* Where no line starts a dump, its first header shows the prefix. */
static bool parse_behind_new_prefix(struct reader *reader, const char *line)
{
	const char *start = find_behind_prefix(reader, line);
	if (!start)
		return false;
	struct line_prefix old = TAKE(reader->cursor.prefix, ((struct line_prefix){line, start - line}));
	reader->is_behind_new_prefix = true;
	bool is_understood = parse_line(reader, start);
	reader->is_behind_new_prefix = false;
	if (!is_understood)
		reader->cursor.prefix = old;
	return is_understood;
}

static void read_line(struct reader *reader)
{
	reader->line_index = reader->cursor.next++;
	const char *line = line_before(reader, 0), *plain = line_ahead(&reader->cursor, 0);
	if (parse_line(reader, line) || (plain != line && parse_line(reader, plain)) ||
	    parse_behind_new_prefix(reader, line))
		return;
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
		read_line(&reader);
	end_dump(&reader);
	stack_reader_done(&reader.stack);
	free(reader.cursor.mended);
}
