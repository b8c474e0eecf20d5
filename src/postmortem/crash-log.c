#include "postmortem/crash-log.h"

#include <ctype.h>
#include <inttypes.h>
#include <time.h>

#include "base/text.h"
#include "base/timespan.h"

/* Where a library is stripped, a log names code after the nearest exported symbol. Few functions are as long
 * as the first of these, and next to none as long as the second. */
#define DOUBTFUL_DISTANCE (64 * KIB)
#define IMPOSSIBLE_DISTANCE (256 * KIB)

void crash_log_init(struct crash_log *log, enum report_source source)
{
	struct report *report = report_new();
	report->time_us = 0;
	report->capture.source = source;
	VECTOR_ADD(&report->threads, (struct thread){0});
	*log = (struct crash_log){.report = report,
	                          .crash = ARENA_NEW(&report->arena, struct crash),
	                          .machine = &unknown_machine};
	log->crash->registers.items =
		arena_alloc(&report->arena, LOG_REGISTERS_MAX, sizeof(struct named_register));
}

void crash_log_done(struct crash_log *log)
{
	report_freep(&log->report);
	maps_done(&log->maps);
	free(log->names.items);
	map_done(&log->wrong_names);
	*log = (struct crash_log){0};
}

void crash_log_add_register(struct crash_log *log, const char *name, size_t length, uint64_t value)
{
	struct crash *crash = log->crash;
	if (crash->registers.count == LOG_REGISTERS_MAX)
		return;
	FOREACH (known, crash->registers)
		if (strlen(known->name) == length && strncasecmp(known->name, name, length) == 0)
			return;
	char *lower = arena_strndup(&log->report->arena, name, length);
	for (char *at = lower; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	crash->registers.items[crash->registers.count++] = (struct named_register){lower, value};
}

void crash_log_set_machine(struct crash_log *log, const char *name)
{
	log->machine = machine_named(name) ?: log->machine;
}

void crash_log_name_frame(struct crash_log *log, struct frame *frame, const char *name, uint64_t distance)
{
	if (!name)
		return;
	struct arena *arena = &log->report->arena;
	const char *clone = strstr(name, " [clone .") ?: strstr(name, " (.");
	frame->function = demangle(arena, clone ? arena_strndup(arena, name, clone - name) : name);
	if (frame->has_offset && distance <= frame->offset)
		VECTOR_ADD(&log->names, (struct named_offset){frame->module, frame->offset, distance});
	if (distance < DOUBTFUL_DISTANCE || distance == DISTANCE_UNKNOWN)
		return;
	if (!TAKE(log->has_far_name, true))
		report_warn(log->report,
		            "the log names a frame %.200s+0x%" PRIx64
		            ", so far from that symbol that it is probably another function",
		            frame->function, distance);
	if (distance >= IMPOSSIBLE_DISTANCE)
		map_put(&log->wrong_names, (uintptr_t)frame->function, log);
}

void crash_log_lacks_top(struct crash_log *log)
{
	log->crash->frame = NULL;
	log->report->threads.items[0].stack_note = "the innermost frames are missing";
	report_warn(
		log->report,
		"the first frames of the stack are missing, so the frame that crashed is not known; get the whole log");
}

void crash_log_set_time(struct crash_log *log, const char *text, const char *format)
{
	struct tm parts = {0}, zone = {0};
	const char *rest = text ? strptime(text, format, &parts) : NULL;
	if (!rest)
		return;
	rest += strspn(rest, " .0123456789");
	/* Abbreviations such as CST and IST stand for several zones each. */
	if (!starts_with_any(rest, STRINGS("UTC", "GMT")) && !strptime(rest, "%z", &zone))
		return;
	time_t seconds = timegm(&parts) - zone.tm_gmtoff;
	if (seconds > 0)
		log->report->time_us = seconds * SEC;
}
