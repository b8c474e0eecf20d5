/* Reports for the tests of the formats. */
#pragma once

#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/text.h"
#include "journal/fit.h"
#include "report/json-read.h"

/* Saved reports must go on opening, so this file never changes. */
#define FIXTURE "tests/data/report-schema-1.json"
/* The keys of schema 1 that it lacks. */
#define ADDED_KEYS "tests/data/report-added-keys.json"

/* Escape codes, a forged line, quotes, DEL, C1, a direction override, a non-character beyond the BMP, invalid
 * UTF-8, and a surrogate pair as Java encodes it. */
#define HOSTILE                                                                                     \
	"\033]0;x\a\033[2J\r\nDEADLOCK \"\\ &lt; %s%n \x7f\xc2\x9b\xe2\x80\xae\xf0\x9f\xbf\xbf\xff" \
	"\xed\xa0\xbd\xed\xb8\x80 \xc3\xa9\\"

#define RENDER(report, ...) render_to_string(report, &(struct render_options){__VA_ARGS__})

#define assert_has(text, part) \
	(contains(text, part) ? (void)0 : (void)({ fail_msg("no '%s' in:\n%s", part, text); }))
#define assert_lacks(text, part) \
	(contains(text, part) ? (void)({ fail_msg("'%s' in:\n%s", part, text); }) : (void)0)

static inline struct report *parse(const char *json)
{
	struct report *report = NULL;
	struct error error;
	if (report_from_json(json, strlen(json), &report, NULL, &error) < 0) {
		fail_msg("%s", error.message);
		abort();
	}
	return report;
}

/* Inlined, it makes gcc 12 see a dangling pointer. */
__attribute__((noinline)) static char *stored_text(const char *path)
{
	char *text = NULL;
	if (read_file_at(AT_FDCWD, path, MIB, &text, NULL) < 0) {
		fail_msg("cannot read %s", path);
		abort();
	}
	return text;
}

static inline char *fixture_text(void)
{
	return stored_text(FIXTURE);
}

static inline struct report *fixture(void)
{
	_cleanup_(freep) char *text = fixture_text();
	return parse(text);
}

/* Adds copies of a thread, with tids from 10000 on. */
static inline void multiply(struct report *report, pid_t tid, size_t copies)
{
	struct thread copy = *report_thread(report, tid);
	for (size_t i = 0; i < copies; i++) {
		copy.tid = 10000 + (pid_t)report->threads.count;
		VECTOR_ADD(&report->threads, copy);
	}
}

/* The fixture with every string that a target could choose replaced. */
static inline struct report *hostile_fixture(void)
{
	struct report *report = fixture();
	struct process_info *process = &report->process;
	report->id = process->exe = process->main_class = process->jvm_name = process->jvm_version = HOSTILE;
	process->libc = process->unit = report->capture.warnings.items[0] = HOSTILE;
	FOREACH (finding, report->findings) {
		struct crash *crash = finding->crash;
		finding->summary = finding->advice = finding->ignore_rule = finding->fingerprint = HOSTILE;
		if (crash)
			crash->signal = crash->code = crash->reason = crash->log_file = crash->core_file =
				crash->registers.items[0].name = HOSTILE;
	}
	FOREACH (thread, report->threads) {
		struct wait *wait = (struct wait *)thread->wait;
		thread->name = thread->virtual_thread = thread->stack_note = thread->state =
			thread->java_state = HOSTILE;
		if (wait)
			wait->object = wait->module = wait->owner_name = HOSTILE;
		FOREACH (held, thread->holds)
			held->object = HOSTILE;
		FOREACH (entry, thread->frames) {
			struct frame *frame = (struct frame *)*entry;
			frame->function = frame->module = frame->file = frame->build_id = HOSTILE;
		}
	}
	return report;
}
