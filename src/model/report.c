#include "model/report.h"

#include <inttypes.h>
#include <stdarg.h>
#include <systemd/sd-id128.h>

#include "base/text.h"
#include "base/timespan.h"
#include "base/utf8.h"

#define WARNINGS_MAX 50

struct report *report_new(void)
{
	struct report *report = xcalloc(1, sizeof(*report));
	report->time_us = realtime_us();
	report->process.uid = UID_UNKNOWN;

	sd_id128_t id;
	char text[SD_ID128_STRING_MAX];
	if (sd_id128_randomize(&id) >= 0)
		report->id = arena_strdup(&report->arena, sd_id128_to_string(id, text));
	return report;
}

void report_free(struct report *report)
{
	free(report->capture.warnings.items);
	free(report->findings.items);
	free(report->notes.items);
	free(report->threads.items);
	arena_done(&report->arena);
	free(report);
}

void report_warn(struct report *report, const char *format, ...)
{
	char text[1024];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);

	if (report->capture.warnings.count >= WARNINGS_MAX)
		return;
	const char *repaired = utf8_repair_string(&report->arena, text);
	FOREACH (warning, report->capture.warnings)
		if (streq(*warning, repaired))
			return;
	VECTOR_ADD(&report->capture.warnings, repaired);
}

struct thread *report_thread(const struct report *report, pid_t tid)
{
	FOREACH (thread, report->threads)
		if (thread->tid == tid)
			return thread;
	return NULL;
}

struct tid_set report_threads_in_findings(const struct report *report)
{
	struct tid_set tids = {0};
	FOREACH (finding, report->findings) {
		FOREACH (tid, finding->threads)
			tid_set_add(&tids, *tid);
		FOREACH (tid, finding->blocked)
			tid_set_add(&tids, *tid);
	}
	return tids;
}

bool frame_equal(const struct frame *a, const struct frame *b)
{
	return a == b || (a->kind == b->kind && a->offset == b->offset && a->address == b->address &&
	                  a->line == b->line && same_text(a->function, b->function) &&
	                  same_text(a->module, b->module) && same_text(a->file, b->file));
}

const char *frame_label(const struct frame *frame, char buffer[static 320])
{
	if (frame->function)
		return frame->function;
	if (frame->module && frame->has_offset)
		snprintf(buffer, 320, "%.255s+0x%" PRIx64, path_basename(frame->module), frame->offset);
	else if (frame->module)
		return path_basename(frame->module);
	else
		snprintf(buffer, 320, "0x%" PRIx64, frame->address);
	return buffer;
}

enum exit_status report_exit_status(const struct report *report)
{
	enum exit_status status = EXIT_NOTHING_FOUND;
	FOREACH (finding, report->findings)
		status = MAX(status, finding->kind == FINDING_STALL ? EXIT_STALL : EXIT_GRAVE);
	return status;
}
