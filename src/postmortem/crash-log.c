#include "postmortem/crash-log.h"

#include <ctype.h>
#include <time.h>

#include "base/text.h"
#include "base/timespan.h"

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
