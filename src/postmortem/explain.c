#include "postmortem/explain.h"

#include "analysis/crash.h"
#include "base/text.h"
#include "base/utf8.h"
#include "postmortem/hs-err.h"
#include "postmortem/log-reader.h"
#include "postmortem/symbolise.h"
#include "report/json-read.h"

#define KNOWN_INPUTS \
	"a thread dump, an hs_err log, an Android tombstone, a core dump or a JSON report from jhang"

int explain_hs_err(const char *bytes, size_t size, const struct symbol_options *options,
                   const struct view *view, struct report **ret, struct error *error)
{
	_cleanup_(freep) char *text = text_decode(bytes, size, &size);
	_cleanup_(vector_done) struct lines lines = {0};
	text_split(text, size, &lines);
	for (size_t i = 0; i < lines.count; i++) {
		if (!hs_err_starts_at(lines.items[i]))
			continue;
		_cleanup_(crash_log_done) struct crash_log log = {0};
		crash_log_parse(&lines, i, &log);
		log.report->time_us = log.report->time_us ?: realtime_us();
		crash_log_explain(&log, options, view);
		*ret = TAKE_PTR(log.report);
		return 0;
	}
	return error_set(error, -EINVAL,
	                 "the file is not an hs_err log, or ends before it says what happened");
}

static const char *recorded_path(const struct explain_input *input, struct report *report)
{
	return utf8_repair_string(&report->arena, input->path);
}

/* Returns how many there were. */
static int explain_logs(const struct explain_input *input, const struct lines *lines)
{
	int count = 0;
	for (size_t i = 0; i < lines->count;) {
		if (line_is_java_frame(lines->items[i])) {
			i++;
			continue;
		}
		_cleanup_(crash_log_done) struct crash_log log = {0};
		i = crash_log_parse(lines, i, &log);
		if (!log.report)
			continue;
		if (log.crash)
			log.crash->log_file = recorded_path(input, log.report);
		crash_log_explain(&log, &input->options->symbols, NULL);
		input->emit(input->context, log.report);
		count++;
	}
	return count;
}

static void explain_saved_report(const struct explain_input *input, struct report *report)
{
	if (symbolise_report(report, NULL, &input->options->symbols, NULL))
		FOREACH (finding, report->findings) {
			/* The journal knows the bug by the fingerprint that it had. */
			const char *fingerprint = finding->fingerprint;
			if (finding->crash)
				crash_describe(report, finding);
			finding->fingerprint = fingerprint;
		}
	input->emit(input->context, report);
}

static int read_saved_report(const char *text, size_t size, struct report **ret, size_t *ret_used,
                             struct error *error)
{
	int r = report_from_json(text, size, ret, ret_used, error);
	/* A report takes one line, and one that was cut short may have others after it. */
	size_t line_size = r == -EBADMSG ? strcspn(text, "\r\n") : size;
	if (line_size < size && report_from_json(text, line_size, ret, ret_used, &(struct error){0}) >= 0)
		return 0;
	return r;
}

/* "kubectl logs" and journalctl can put a time and a source in front. What follows the first ": " is a
 * message, which may quote a target's name for itself. */
static const char *skip_to_report(const char *line)
{
	static const char start[] = " {\"schema\":";
	const char *space = *line == '{' ? NULL : memmem(line, strcspn(line, "\r\n"), start, strlen(start));
	return space && !memmem(line, space - line, ": ", strlen(": ")) ? space + 1 : line;
}

/* Reads the reports that have a line each, or stand in an array. Returns how many there were, and describes
 * the first that is damaged. */
static int explain_saved_reports(const struct explain_input *input, const char *text, size_t size,
                                 struct error *damage)
{
	int count = 0;
	for (const char *at = text; *(at += strspn(at, "[, \t\r\n"));) {
		_cleanup_(report_freep) struct report *report = NULL;
		struct error error;
		size_t used;
		at = skip_to_report(at);
		if (*at == '{' && read_saved_report(at, text + size - at, &report, &used, &error) >= 0) {
			explain_saved_report(input, report);
			count++;
			at += used;
			continue;
		}
		if (*at == '{' && !*damage->message)
			*damage = error;
		at += strcspn(at, "\r\n");
	}
	return count;
}

/* The text has been cut up by now, so the file is read again. */
static int refuse_text(const struct explain_input *input, struct error *error)
{
	_cleanup_(freep) char *text = NULL;
	int r = input_read_text(input, &text, &(size_t){0}, error);
	if (r < 0)
		return r;
	if (contains(text, "the Java Runtime Environment"))
		return error_set(
			error, -EINVAL,
			"%s lacks the line of an hs_err log that says what happened (\"SIGSEGV (0xb) at pc=...\")",
			input->name);
	if (contains(text, "jhang: watching "))
		return error_set(error, -ENODATA, "%s is a log of jhang's, and holds no JSON report",
		                 input->name);
	return error_set(error, -EINVAL, "%s %s", input->name,
	                 dumps_why_none(text) ?: "is not " KNOWN_INPUTS);
}

static int explain_text(const struct explain_input *input, char *text, size_t size, struct dump_set *dumps,
                        struct error *error)
{
	struct error damage = {""};
	int count = contains(text, "\"schema\"") ? explain_saved_reports(input, text, size, &damage) : 0;
	_cleanup_(vector_done) struct lines lines = {0};
	if (dumps_read(dumps, input->path, text, size, &lines) < 0 && !count)
		return error_set(error, -E2BIG,
		                 "%s has more than %zu lines; cut the crash or the dumps out of it",
		                 input->name, LINE_COUNT_MAX);
	if (!lines.count)
		return error_set(error, -ENODATA, "%s is empty", input->name);
	if (!count && (explain_logs(input, &lines) || dumps->dumps.count))
		return 0;
	if (*damage.message)
		return error_set(error, -EINVAL, "%s: %s", input->name, damage.message);
	return count ? 0 : refuse_text(input, error);
}

static int explain_core(const struct explain_input *input, struct error *error)
{
	_cleanup_(report_freep) struct report *report = NULL;
	struct error cause;
	int r = inspect_core(input->fd, input->options, &report, &cause);
	if (r < 0)
		return error_set(error, r, "%s: %s", input->name, cause.message);
	FOREACH (finding, report->findings)
		if (finding->crash)
			finding->crash->core_file = recorded_path(input, report);
	input->emit(input->context, report);
	return 0;
}

int explain_file(const struct explain_input *input, enum dump_handling dumps, struct error *error)
{
	if (input_is_core(input))
		return explain_core(input, error);
	_cleanup_(dump_set_done) struct dump_set set = {0};
	_cleanup_(freep) char *text = NULL;
	size_t size;
	int r = input_read_text(input, &text, &size, error);
	if (r >= 0)
		r = explain_text(input, text, size, &set, error);
	free(TAKE_PTR(text));
	/* A damaged report is no reason to lose the dumps beside it. */
	int explained = dumps == DUMPS_LEFT ? 0 : dumps_explain(&set, input->emit, input->context, error);
	return MIN(r, explained);
}

void explain_gather_dumps(const struct explain_input *input, struct dump_set *set)
{
	_cleanup_(freep) char *text = NULL;
	_cleanup_(vector_done) struct lines lines = {0};
	size_t size;
	if (input_read_text(input, &text, &size, &(struct error){0}) >= 0)
		dumps_read(set, input->path, text, size, &lines);
}
