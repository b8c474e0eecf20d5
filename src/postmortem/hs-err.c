#include "postmortem/hs-err.h"

#include <ctype.h>

#include "base/text.h"
#include "postmortem/hs-err-host.h"
#include "postmortem/hs-err-lines.h"
#include "postmortem/hs-err-stack.h"
#include "postmortem/hs-err-threads.h"
#include "postmortem/scan.h"

#define MEMORY_ADVICE_LINES 60 /* stand between the size that was refused and the error's line */
#define DETAIL_LINES_MAX 4
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

struct parser {
	struct crash_log *log;
	struct arena *arena;
	void (*section)(struct parser *parser, const char *line);
	struct hs_err_lines lines;
	struct hs_err_stacks stacks;
	uint64_t pc, sp;
	size_t address_length; /* a shorter one was cut off */
	unsigned detail_lines;
	const char *time, *saved_as;
	bool has_thread, complete, is_reversed;
};

static void parser_done(struct parser *parser)
{
	hs_err_stacks_done(&parser->stacks);
}

/* Where "SIGSEGV (0xb) at pc=0x..., pid=1, tid=2" or "Internal Error (os.cpp:1), pid=1, tid=2" starts. */
static const char *find_error(const char *line)
{
	const char *error = strstr(line, "Internal Error (") ?: strstr(line, "Out of Memory Error (");
	/* Mail may have moved a long path to the next line. */
	if (equals_any(line, STRINGS("#  Internal Error", "#  Out of Memory Error")))
		return line + strlen("#  ");
	if (!error && contains(line, ") at pc=0x") && (error = strstr(line, " (0x"))) {
		const char *end = error;
		while (error > line && strchr(NAME_CHARACTERS, error[-1]))
			error--;
		if (error == end)
			return NULL;
	}
	return error && (contains(error, ", pid=") || *line == '#') ? error : NULL;
}

bool hs_err_starts_at(const char *line)
{
	return find_error(line);
}

/* Some builds of JDK 8 print the JVM's own numbers for its errors as if they were signals. */
static const char *name_of_invalid(const char *error)
{
	if (starts_with(error, "INVALID (0xe0000000)"))
		return "Internal Error";
	return starts_with(error, "INVALID (0xe000000") ? "Out of Memory Error" : NULL;
}

static void parse_error(struct parser *parser, const char *error)
{
	struct crash_log *log = parser->log;
	const char *pc = scan_past(error, ") at pc="), *end = scan_hex(pc, &parser->pc);
	if (name_of_invalid(error)) {
		log->crash->reason = name_of_invalid(error);
		parser->detail_lines = DETAIL_LINES_MAX;
	} else if (end) {
		log->crash->signal = copy_until(parser->arena, error, " ");
		parser->address_length = end - pc;
	} else {
		log->crash->reason =
			copy_span(parser->arena, error, strstr(error, ", pid=") ?: strchr(error, '\0'));
		parser->detail_lines = DETAIL_LINES_MAX;
	}
	/* JDK 8 gives a pthread_t in hex, which reads as 0. */
	const char *rest = scan_id(scan_past(error, ", pid="), &log->report->process.pid);
	scan_id(scan_literal(rest, ", tid="), &log->report->threads.items[0].tid);
}

static void add_detail(struct parser *parser, const char *text)
{
	struct crash *crash = parser->log->crash;
	crash->reason =
		arena_printf(parser->arena, "%s: %s", crash->reason, copy_until(parser->arena, text, ""));
}

static void parse_refused_allocation(struct parser *parser, size_t start)
{
	const struct lines *all = parser->lines.all;
	const char *const *openings =
		STRINGS("Native memory allocation (", "Cannot create ", "Out of swap space to");
	for (size_t i = start; i-- > 0 && start - i < MEMORY_ADVICE_LINES;) {
		for (const char *const *opening = openings; *opening; opening++)
			if (contains(all->items[i], *opening)) {
				add_detail(parser, strstr(hs_err_take_line(&parser->lines, &i), *opening)
				                           ?: *opening);
				return;
			}
	}
}

static void parse_header(struct parser *parser, const char *line)
{
	const char *text = line + strspn(line, "# "), *rest;
	if ((rest = starts_with(text, "JRE version:"))) {
		parser->detail_lines = 0;
		hs_err_parse_jre(parser->log, rest);
	} else if ((rest = starts_with(text, "Java VM:"))) {
		hs_err_parse_vm(parser->log, rest);
	} else if (!*text || *line != '#') {
		parser->detail_lines = 0;
	} else if (parser->detail_lines) {
		parser->detail_lines--;
		add_detail(parser, text);
	} else if (contains(text, "hs_err") || ends_with(text, ".log")) {
		parser->saved_as = text;
	}
	if (!parser->stacks.problematic.count)
		hs_err_parse_frame(text, parser->arena, &parser->stacks.problematic);
}

static void parse_listed_thread(struct parser *parser, const char *line)
{
	hs_err_parse_listed_thread(parser->log->report, line);
}

static void parse_native_frame(struct parser *parser, const char *line)
{
	struct hs_err_stacks *stacks = &parser->stacks;
	if (!hs_err_parse_frame(line, parser->arena, &stacks->native) && !stacks->native.count)
		stacks->native_is_elided |= starts_with_any(
			line, STRINGS("...", "[...", "(...", "\xe2\x80\xa6", "<snip", "[snip"));
}

static void parse_retried_frame(struct parser *parser, const char *line)
{
	hs_err_parse_frame(line, parser->arena, &parser->stacks.retried);
}

static void parse_java_frame(struct parser *parser, const char *line)
{
	hs_err_parse_frame(line, parser->arena, &parser->stacks.java);
}

static void ignore(struct parser *parser, const char *line)
{
}

/* Past the compiler's name, the numbers and the flags. */
static const char *find_compiled_method(const char *line)
{
	const char *at = line + strcspn(line, ": ");
	at = *at == ':' && at[1] != ':' ? at + 1 : line;
	for (size_t length; at[length = strspn(at, "0123456789%s!bn-")] == ' ';)
		at += length + 1;
	return at;
}

/* "C2:  3400  812 %  4  com.acme.Engine::put @ 12 (96 bytes)". JDK 6 has "Engine.put(J)V". Kotlin's names
 * may have spaces and parentheses. */
static void parse_compile_task(struct parser *parser, const char *line)
{
	parser->section = ignore;
	const char *start = find_compiled_method(line), *size = strstr(start, " bytes)");
	const char *end = size ? memrchr(start, '(', size - start) : NULL;
	if (!end || end == start)
		return;
	end = memmem(start, end - start, " @ ", strlen(" @ ")) ?: end - 1;
	if (!contains(start, "::"))
		end = MIN(end, start + strcspn(start, "("));
	parser->log->crash->compiled_method = copy_span(parser->arena, start, end);
}

static const char *scan_address(const struct parser *parser, const char *text, uint64_t *ret)
{
	text = skip_spaces(text);
	const char *end = scan_hex(text, ret);
	return end && (*end == ' ' || *end == ',' || (size_t)(end - text) >= parser->address_length) ? end
	                                                                                             : NULL;
}

/* "NAME=0x0000000000000000, ID =0x...", with short names padded. Some releases swap this list with the
 * annotated one. */
static void parse_registers(struct parser *parser, const char *line)
{
	while (line && isupper((unsigned char)*line)) {
		size_t length = strspn(line, NAME_CHARACTERS);
		uint64_t value;
		const char *rest = scan_address(parser, scan_literal(line + length, "="), &value);
		if (!rest || starts_with_any(line, STRINGS("XMM", "YMM", "ZMM")) || length > 8)
			return;
		crash_log_add_register(parser->log, line, length, value);
		line = skip_spaces(starts_with(rest, ","));
	}
}

/* "0x00007f677e37f141:   0f 1e fa e9", in units of so many bytes */
static void parse_hex_dump(const char *line, size_t unit, struct hex_dump *dump)
{
	uint64_t address, value;
	const char *text =
		scan_literal(scan_hex(starts_with(starts_with(line, "=>") ?: line, "0x"), &address), ":");
	if (text && !dump->size)
		dump->address = address;
	if (!text || address != dump->address + dump->size)
		return;
	for (const char *end; (end = scan_hex(text = skip_spaces(text), &value)); text = end) {
		if ((size_t)(end - text) != 2 * unit || dump->size + unit > sizeof(dump->bytes))
			return;
		memcpy(dump->bytes + dump->size, &value, unit);
		dump->size += unit;
	}
}

static void parse_instructions(struct parser *parser, const char *line)
{
	parse_hex_dump(line, parser->log->machine->instruction_unit, &parser->log->code);
}

static void parse_stack_words(struct parser *parser, const char *line)
{
	parse_hex_dump(line, sizeof(uint64_t), &parser->log->stack);
}

static void parse_mapping(struct parser *parser, const char *line)
{
	/* A path may have lost its end. */
	if (parser->lines.wrapping != WRAPPED_IN_WORDS)
		maps_parse(line, &parser->log->maps);
}

/* "EXCEPTION_ACCESS_VIOLATION (0xc0000005), reading address 0x08". Where older JDKs have no words for the
 * access, they print its number and then the address. */
static const char *find_address_on_windows(const char *text)
{
	const char *access = contains(text, "0xc0000005") ? scan_past(text, "ExceptionInformation=") : NULL;
	return scan_past(text, " address ") ?: scan_hex(access, &(uint64_t){0});
}

/* "si_signo: 11 (SIGSEGV), si_code: 1 (SEGV_MAPERR), si_addr: 0x0000000000000008" */
static void parse_siginfo(struct parser *parser, const char *text)
{
	struct crash *crash = parser->log->crash;
	const char *code = scan_past(scan_past(text, "si_code"), "(");
	if (contains(code, ")") && isupper((unsigned char)*code))
		crash->code = copy_until(parser->arena, code, ")");
	const char *address = scan_past(text, "si_addr:") ?: scan_past(text, "si_addr=") ?: find_address_on_windows(text);
	crash->has_fault_address = scan_address(parser, address, &crash->fault_address);
}

/* The first word of the command. A path that a space has cut short is left out. */
static const char *main_class(struct arena *arena, const char *command)
{
	const char *word = copy_until(arena, command, " ");
	if (ends_with(word, ".jar") || ends_with(word, ".war"))
		return path_basename(word);
	return word && !strchr("</.-", *word) ? word : NULL;
}

static bool start_section(struct parser *parser, const char *line)
{
	static const struct {
		const char *heading;
		void (*parse)(struct parser *parser, const char *line);
	} sections[] = {
		{"Native frames:", parse_native_frame},
		{"Java frames:", parse_java_frame},
		{"Current CompileTask:", parse_compile_task},
		{"Registers:", parse_registers},
		{"Register to memory mapping:", parse_registers},
		{"Instructions:", parse_instructions},
		{"Java Threads:", parse_listed_thread},
		{"Other Threads:", parse_listed_thread},
		{"Dynamic libraries:", parse_mapping},
		{"---------------", ignore},
		{"siginfo:", ignore},
		{"Top of Stack:", parse_stack_words},
		{"Stack slot to memory mapping:", ignore},
		{"Threads with active compile tasks:", ignore},
		{"VM state:", ignore},
		{"VM Arguments:", ignore},
	};
	for (size_t i = 0; i < ELEMENTS(sections); i++)
		if (starts_with(line, sections[i].heading)) {
			bool is_retry =
				sections[i].parse == parse_native_frame && parser->stacks.native.count;
			parser->section = is_retry ? parse_retried_frame : sections[i].parse;
			return true;
		}
	return false;
}

static void parse_fact(struct parser *parser, const char *line)
{
	struct report *report = parser->log->report;
	const char *rest;
	if ((rest = starts_with(line, "Current thread")) && !TAKE(parser->has_thread, true)) {
		if ((rest = scan_past(rest, "):")))
			hs_err_parse_thread(parser->arena, rest, &report->threads.items[0]);
	} else if ((rest = starts_with(line, "siginfo:"))) {
		parse_siginfo(parser, rest);
	} else if (starts_with(line, "JavaThread 0x") && contains(line, "was being")) {
		parser->stacks.scanned_tid = -1;
		scan_id(scan_past(line, "nid = "), &parser->stacks.scanned_tid);
	} else if ((rest = starts_with(line, "Host: "))) {
		hs_err_parse_host(parser->log, rest);
	} else if ((rest = starts_with(line, "Stack: ["))) {
		scan_hex(scan_past(rest, "sp="), &parser->sp);
	} else if ((rest = starts_with(line, "Time: "))) {
		crash_log_set_time(parser->log, rest, "%a %b %d %T %Y");
	} else if ((rest = starts_with(line, "time: "))) {
		parser->time = rest;
	} else if ((rest = starts_with(line, "timezone: ")) && parser->time) {
		crash_log_set_time(parser->log, arena_printf(parser->arena, "%s %s", parser->time, rest),
		                   "%a %b %d %T %Y");
	} else if ((rest = starts_with(line, "java_command:")) && !report->process.main_class) {
		report->process.main_class = main_class(parser->arena, rest);
	} else if ((rest = scan_literal(starts_with(line, "libc:"), "glibc "))) {
		rest = copy_until(parser->arena, rest, " ");
		report->process.libc = rest ? arena_printf(parser->arena, "glibc %s", rest) : NULL;
	} else if (starts_with(line, "vm_info:")) {
		parser->complete = true;
	} else if ((rest = starts_with(line, "[error occurred during error reporting ("))) {
		report_warn(report, "the JVM failed again while %s, so that part of the log is incomplete",
		            copy_span(parser->arena, rest, strstr(rest, "), id") ?: strrchr(rest, ')'))
		                    ?: "writing");
	} else if (starts_with(line, "...<more frames>...")) {
		report_warn(report, "the JVM left out the outermost frames (-XX:StackPrintLimit)");
	}
}

static const char *place_of_cut(const struct parser *parser)
{
	if (!parser->has_thread)
		return ", before the thread and its stack";
	return parser->log->maps.mappings.count ? "" : ", before the paths of the libraries";
}

/* Not every CPU's list of registers has these two. */
static void add_pc_and_sp(struct parser *parser)
{
	struct crash_log *log = parser->log;
	bool has_pc = false;
	FOREACH (named, log->crash->registers)
		has_pc |= names_the_pc(named->name);
	if (parser->sp)
		crash_log_add_register(log, log->machine->sp, strlen(log->machine->sp), parser->sp);
	if (!has_pc && log->crash->has_fault_address)
		crash_log_add_register(log, log->machine->pc, strlen(log->machine->pc), parser->pc);
}

static void finish(struct parser *parser)
{
	struct crash_log *log = parser->log;
	struct report *report = log->report;
	hs_err_build_stacks(log, &parser->stacks, parser->pc);
	const struct frame *top = log->crash->frame;
	if (top) {
		log->code_module = top->return_address ? NULL : top->module;
		log->code_offset = top->offset + log->code.address - parser->pc;
	}
	if (log->crash->signal)
		add_pc_and_sp(parser);
	hs_err_read_maps(log);

	if (parser->is_reversed)
		report_warn(
			report,
			"the log's lines are newest first, so its stack was not read; turn them round with tac, or run journalctl without -r");
	else if (parser->saved_as && !parser->has_thread)
		report_warn(report, "this is only the summary that the JVM printed; the whole log is %s",
		            parser->saved_as);
	else if (!parser->complete)
		report_warn(report, "the log is cut short%s", place_of_cut(parser));
}

size_t hs_err_parse(const struct lines *lines, size_t start, log_start_test *other_starts_at,
                    struct crash_log *log)
{
	crash_log_init(log, SOURCE_HS_ERR);
	_cleanup_(parser_done) struct parser parser = {log, &log->report->arena, parse_header};
	const char *error = find_error(lines->items[start]);
	parser.lines = hs_err_lines_at(lines, start, error, parser.arena);
	parser.is_reversed = hs_err_is_reversed(lines, start);
	size_t next = start;
	const char *joined = find_error(hs_err_take_line(&parser.lines, &next));
	if (joined)
		error = joined;
	parse_error(&parser, error);
	if (starts_with(log->crash->reason, "Out of Memory"))
		parse_refused_allocation(&parser, start);
	hs_err_warn_of_wrapping(&parser.lines, error, log->report);

	/* What follows a reversed log's error belongs to an earlier one. */
	for (size_t after = next;
	     !parser.is_reversed && next < lines->count && !streq(lines->items[next], "END."); next = after) {
		const char *line = hs_err_take_line(&parser.lines, &after), *other = find_error(line);
		/* The summary that the JVM prints is often pasted above the log itself. */
		if (other ? parser.has_thread || !streq(other, error) : other_starts_at(line))
			break;
		if (other)
			parser.detail_lines = 0;
		else if (!start_section(&parser, line))
			parser.section(&parser, line);
		parse_fact(&parser, line);
	}
	finish(&parser);
	return next;
}
