#include "postmortem/tombstone.h"

#include <ctype.h>

#include "base/text.h"
#include "postmortem/android-frame.h"
#include "postmortem/scan.h"

#define FIRST_LINE "*** *** *** *** ***"
#define THREAD_SEPARATOR "--- --- --- --- ---"
#define DUMP_REQUEST_SIGNAL 35
#define PIECES_MAX 8

struct parser {
	struct crash_log *log;
	struct arena *arena;
	struct frame_vector frames; /* of the last thread */
	uint64_t next_frame, signal;
	bool has_thread, expects_thread, stack_ended, lacks_top;
	bool is_logcat, in_device_log;
};

/* "pid: 763, tid: 8646, name: main  >>> com.acme.app <<<" */
static const char *scan_ids(const char *line, pid_t *ret_pid, pid_t *ret_tid)
{
	const char *rest = scan_id(scan_past(line, "pid: "), ret_pid);
	return contains(rest, ">>>") || contains(rest, ", name: ")
	               ? scan_id(scan_past(rest, ", tid:"), ret_tid)
	               : NULL;
}

/* "signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x24". libc's line of nearly the same words comes
 * before the tombstone, and is not part of it. */
static const char *scan_signal(const char *line, uint64_t *ret)
{
	const char *rest = scan_past(line, "signal ");
	if (!contains(rest, "fault addr") || contains(line, "Fatal signal "))
		return NULL;
	return scan_literal(scan_decimal(rest, ret), "(");
}

static bool is_thread_line(const char *line)
{
	return scan_ids(line, &(pid_t){0}, &(pid_t){0});
}

bool tombstone_starts_at(const char *line)
{
	return contains(line, FIRST_LINE) || is_thread_line(line) || scan_signal(line, &(uint64_t){0});
}

static struct thread *last_thread(const struct parser *parser)
{
	const struct report *report = parser->log->report;
	return &report->threads.items[report->threads.count - 1];
}

static void end_thread(struct parser *parser)
{
	ARENA_KEEP(parser->arena, last_thread(parser)->frames, parser->frames);
	parser->frames.count = parser->next_frame = 0;
	parser->stack_ended = false;
}

static void parse_thread(struct parser *parser, const char *line)
{
	struct report *report = parser->log->report;
	if (TAKE(parser->has_thread, true)) {
		end_thread(parser);
		VECTOR_ADD(&report->threads, (struct thread){0});
	}
	parser->expects_thread = false;
	struct thread *thread = last_thread(parser);
	const char *rest = scan_ids(line, &report->process.pid, &thread->tid);
	const char *name = scan_past(rest, "name: "), *process = scan_past_last(rest, ">>> ");
	if (name)
		thread->name = copy_span(parser->arena, name,
		                         process ? process - strlen(">>> ") : strchr(name, '\0'));
	if (contains(process, " <<<"))
		report->process.exe = copy_until(parser->arena, process, " ");
}

static void parse_signal(struct parser *parser, const char *text)
{
	struct crash *crash = parser->log->crash;
	crash->signal = copy_until(parser->arena, text, ")");
	const char *code = scan_past(scan_past(text, ", code "), "(");
	if (code && isupper((unsigned char)*code))
		crash->code = copy_until(parser->arena, code, " )");
	crash->has_fault_address = scan_hex(scan_past(text, "fault addr "), &crash->fault_address);
}

static bool is_register(const char *word, size_t length)
{
	char name[8] = "";
	if (length < 2 || length >= sizeof(name))
		return false;
	memcpy(name, word, length);
	return names_a_register(name);
}

/* "x0  0000007b2c0a1f00  x1  0000000000000000" */
static void parse_registers(struct parser *parser, const char *line)
{
	while (*line) {
		size_t length = strcspn(line, " ");
		const char *next = skip_spaces(line + length);
		uint64_t value;
		const char *end = is_register(line, length) ? scan_hex(next, &value) : NULL;
		if (end && (end - next == 8 || end - next == 16))
			crash_log_add_register(parser->log, line, length, value);
		line = next;
	}
}

/* "#01 pc 00007891  /system/lib/libfoo.so (...)". Android has already moved each caller's pc back into its
 * call, so none is a return address. */
static bool parse_frame(struct parser *parser, const char *line)
{
	uint64_t number = 0, pc = 0;
	const char *rest = NULL;
	while (!rest && (line = scan_past(line, "#")))
		rest = scan_hex(scan_literal(scan_decimal(line, &number), "pc "), &pc);
	if (!rest || *rest != ' ')
		return false;
	/* Further stacks may follow, such as that of the call that freed the memory. */
	parser->stack_ended |= number < parser->next_frame || parser->frames.count >= LOG_FRAMES_MAX;
	if (parser->stack_ended)
		return true;
	if (number > parser->next_frame)
		last_thread(parser)->stack_note = "some frames are missing from the tombstone";
	parser->lacks_top |= number && !parser->frames.count && parser->log->report->threads.count == 1;
	parser->next_frame = number + 1;

	struct frame *frame = ARENA_NEW(parser->arena, struct frame);
	struct android_symbol symbol = android_frame_parse(parser->arena, pc, rest, frame);
	crash_log_name_frame(parser->log, frame, symbol.name,
	                     symbol.has_distance ? symbol.distance : DISTANCE_UNKNOWN);
	VECTOR_ADD(&parser->frames, frame);
	return true;
}

/* The lines between the first one and the first stack. */
static void parse_heading(struct parser *parser, const char *line)
{
	struct crash_log *log = parser->log;
	const char *rest;
	uint64_t uid;
	if ((rest = scan_past(line, "Abort message: '")))
		log->crash->reason =
			copy_span(parser->arena, rest, strchr(rest, '\0') - ends_with(rest, "'"));
	else if (!log->crash->signal && (rest = scan_signal(line, &parser->signal)))
		parse_signal(parser, rest);
	else if (log->crash->signal && !log->crash->registers.count && (rest = scan_past(line, "Cause: ")))
		log->crash->reason = log->crash->reason ?: copy_until(parser->arena, rest, "");
	else if ((rest = scan_past(line, "ABI: '")))
		crash_log_set_machine(log, rest);
	else if ((rest = scan_past(line, "Timestamp: ")))
		crash_log_set_time(log, rest, "%Y-%m-%d %T");
	else if (streq(scan_decimal(scan_past(line, "uid: "), &uid), "") && uid < UID_UNKNOWN)
		log->report->process.uid = (uid_t)uid;
	else if (log->crash->signal)
		parse_registers(parser, line);
}

/* A tombstone file ends with the device's log, which may quote this crash and earlier ones. */
static bool is_device_log(struct parser *parser, const char *line)
{
	if (starts_with_any(line, STRINGS("--------- log ", "--------- tail end of log ")))
		parser->in_device_log = !parser->is_logcat;
	else if (starts_with_any(line, STRINGS("--------- beginning of", FIRST_LINE, THREAD_SEPARATOR)))
		parser->in_device_log = false;
	return parser->in_device_log && isdigit((unsigned char)*line);
}

/* Returns false for a line that belongs to the next tombstone. */
static bool parse_line(struct parser *parser, const char *line)
{
	struct crash_log *log = parser->log;
	bool in_heading = log->report->threads.count == 1 && !parser->frames.count && !parser->expects_thread;
	if (is_device_log(parser, line) || parse_frame(parser, line))
		return true;
	if (contains(line, THREAD_SEPARATOR)) {
		parser->expects_thread = true;
	} else if (is_thread_line(line)) {
		if ((parser->has_thread || !in_heading) && !parser->expects_thread)
			return false;
		if (log->report->threads.count == LOG_THREADS_MAX)
			return false;
		parser->has_thread |= parser->expects_thread;
		parse_thread(parser, line);
	} else if (in_heading && !contains(line, FIRST_LINE)) {
		parse_heading(parser, line);
	} else {
		return !tombstone_starts_at(line);
	}
	return true;
}

/* Whether a mail program has moved the end of a frame, of the signal or of a thread to the next line. */
static bool goes_on(const char *line, const char *next)
{
	if (contains_any(next, STRINGS(" pc ", FIRST_LINE, "(no managed stack frames)")))
		return false;
	if (contains(strchr(line, '#'), " pc ")) {
		const char *open = strstr(line, " (");
		while (open && closing_parenthesis(open + 1))
			open = strstr(closing_parenthesis(open + 1), " (");
		return *next == '/' || *next == '(' || (open && !contains(next, "#"));
	}
	if (contains(line, "pid: ") && !contains(line, "<<<"))
		return contains(next, "<<<") && !contains(next, "pid: ");
	if (!contains(line, "signal ") || contains(line, "Fatal signal ") || !contains(line, "(SIG"))
		return false;
	if (contains(line, "fault addr"))
		return ends_with(line, "fault addr") && starts_with_any(next, STRINGS("0x", "---"));
	return contains(next, "addr") && !contains(next, "signal ");
}

/* Returns the line at *index, and moves that past it. */
static const char *take_line(struct parser *parser, const struct lines *lines, size_t *index)
{
	const char *line = lines->items[(*index)++];
	for (int pieces = 1;
	     pieces < PIECES_MAX && *index < lines->count && goes_on(line, lines->items[*index]); pieces++) {
		line = arena_printf(parser->arena, "%s %s", line, lines->items[(*index)++]);
		report_warn(parser->log->report, REJOINED_WARNING);
	}
	return line;
}

/* Nothing marks the end of a tombstone, but a whole stack ends where threads start. */
static bool ends_in_mid_stack(const struct parser *parser, const char *last_line)
{
	if (!parser->frames.count)
		return parser->log->report->threads.count > 1;
	const struct frame *outermost = parser->frames.items[parser->frames.count - 1];
	return contains(last_line, "#") && !parser->stack_ended &&
	       !equals_any(outermost->function, STRINGS("__start_thread", "__libc_init", "_start",
	                                                "_start_main", "__bionic_clone"));
}

static void finish(struct parser *parser, bool has_first_line)
{
	struct crash_log *log = parser->log;
	struct report *report = log->report;
	const struct thread *first = &report->threads.items[0];
	if (!log->crash->signal && !(has_first_line && (parser->has_thread || first->frames.count))) {
		crash_log_done(log);
		return;
	}
	if (parser->lacks_top)
		crash_log_lacks_top(log);
	else if (first->frames.count)
		log->crash->frame = first->frames.items[0];
	else
		report_warn(report, "the tombstone is cut short, before the backtrace");
	if (first->frames.count && !log->crash->signal)
		report_warn(report, "the tombstone does not say which signal it was");
	if (parser->signal == DUMP_REQUEST_SIGNAL) {
		log->crash = NULL;
		report_warn_partial(
			report,
			"this tombstone was asked for, not caused by a crash; it does not show locks");
	}
}

size_t tombstone_parse(const struct lines *lines, size_t start, log_start_test *other_starts_at,
                       struct crash_log *log)
{
	crash_log_init(log, SOURCE_TOMBSTONE);
	const char *first = lines->items[start];
	struct parser parser = {log, &log->report->arena, .is_logcat = isdigit((unsigned char)*first)};
	bool has_first_line = contains(first, FIRST_LINE);
	size_t next = start + has_first_line;
	for (size_t after = next; next < lines->count; next = after)
		if (other_starts_at(lines->items[next]) ||
		    !parse_line(&parser, take_line(&parser, lines, &after)))
			break;
	if (next == lines->count && ends_in_mid_stack(&parser, lines->items[next - 1]))
		report_warn(log->report, "the tombstone seems to be cut short, in the middle of a stack");
	end_thread(&parser);
	free(parser.frames.items);
	finish(&parser, has_first_line);
	return MAX(next, start + 1);
}
