#include "postmortem/dumps/read/landmarks.h"

#include <ctype.h>

#include "base/text.h"
#include "base/timespan.h"
#include "postmortem/scan.h"

static const char *scan_fraction(const char *text, uint64_t *ret_us)
{
	if (*text != '.' && *text != ',')
		return text;
	for (uint64_t place = SEC / 10; isdigit((unsigned char)*++text); place /= 10)
		*ret_us += (*text - '0') * place;
	return text;
}

const char *dump_time_parse(const char *text, struct dump_time *ret)
{
	struct tm parts = {0}, zone = {0};
	if (!text || strspn(text, "0123456789") != 4)
		return NULL;
	const char *rest = strptime(text, "%Y-%m-%d %T", &parts) ?: strptime(text, "%Y-%m-%dT%T", &parts);
	if (!rest)
		return NULL;
	uint64_t fraction_us = 0;
	rest = scan_fraction(rest, &fraction_us);
	const char *after_zone = *rest && strchr("Z+-", *rest) ? strptime(rest, "%z", &zone) : NULL;
	time_t seconds = timegm(&parts) - zone.tm_gmtoff;
	ret->us = seconds > 0 ? seconds * SEC + fraction_us : 0;
	ret->has_zone = after_zone;
	return after_zone ?: rest;
}

void dump_http_time_parse(const char *text, struct dump_time *ret)
{
	struct tm parts = {0};
	if (!text || !strptime(text, "%a, %d %b %Y %T GMT", &parts) || timegm(&parts) <= 0)
		return;
	ret->us = timegm(&parts) * SEC;
	ret->has_zone = true;
}

void dump_version_parse(struct dump_set *set, const char *text, struct dump *dump)
{
	if (text && isdigit((unsigned char)*text))
		dump->jvm_version = dump_set_text(set, text, text + strcspn(text, " +-)\""));
}

/* Up to JDK 8 the banner has HotSpot's own version: "25.392-b08" is update 392 of JDK 8. */
static void parse_banner_version(struct dump_set *set, const char *text, struct dump *dump)
{
	int major = 0, update = 0;
	if (!starts_with(scan_id(starts_with(scan_id(text, &major), "."), &update), "-b"))
		dump_version_parse(set, text, dump);
	else if (major == 25)
		dump->jvm_version = arena_printf(&set->arena, "1.8.0_%d", update);
}

/* "OpenJDK 64-Bit Server VM (17+35-2724 mixed mode, sharing):", "Java HotSpot(TM) Client VM 1.6.0_03-b05" */
static void parse_banner(struct dump_set *set, const char *text, struct dump *dump)
{
	const char *end = scan_past(text, " VM");
	dump->jvm_name = dump_set_text(set, skip_spaces(text), end);
	if (end)
		parse_banner_version(set, end + strspn(end, " ("), dump);
}

/* Thread.dump_to_file starts with a line that has the pid, and then one that has the time. */
static bool parse_pid_and_time(const char *before, const char *line, struct dump *ret)
{
	return streq(scan_id(before, &ret->pid), "") && streq(dump_time_parse(line, &ret->time), "") &&
	       ret->time.has_zone;
}

const char *landmark_parse_start(struct dump_set *set, const char *before, const char *line, struct dump *ret)
{
	static const char banner[] = "Full thread dump", android[] = "----- pid ";
	const char *start, *rest;
	*ret = (struct dump){0};
	if ((start = strstr(line, banner))) {
		parse_banner(set, start + strlen(banner), ret);
		/* The JVM's own time is the last on the line before, where a logger's may come first. */
		size_t length = strlen(before), stamp = strlen("2025-09-16 10:00:00");
		if (length < stamp || !dump_time_parse(before + length - stamp, &ret->time))
			dump_time_parse(line, &ret->time);
		return start;
	}
	if ((start = strstr(line, android)) && (rest = scan_id(start + strlen(android), &ret->pid))) {
		dump_time_parse(starts_with(rest, " at "), &ret->time);
		ret->has_start = true;
		return start;
	}
	if (scan_id(starts_with(line, "Attaching to process ID "), &ret->pid)) {
		ret->format = DUMP_FORCED;
		return line;
	}
	if (starts_with(scan_id(starts_with(line, "PID "), &ret->pid), " - "))
		return line;
	return parse_pid_and_time(before, line, ret) ? line : NULL;
}

void landmark_parse_fact(struct dump_set *set, const char *line, struct dump *dump)
{
	const char *rest;
	if ((rest = starts_with(line, "Cmd line: ")))
		dump->program = dump_set_text(set, rest, rest + strcspn(rest, " "));
	else if ((rest = starts_with(line, "JVM version is ")))
		parse_banner_version(set, rest, dump);
	else if ((rest = starts_with(line, "Program terminated with signal ")))
		dump->fatal_signal = dump_set_text(set, rest, rest + strcspn(rest, ","));
	else if (dump->pid && dump->time.has_zone && !dump->has_start && !dump->jvm_version)
		dump_version_parse(set, line, dump);
}

bool landmark_is_end(const char *line)
{
	return starts_with_any(line, STRINGS("JNI global ref", "----- end ", "<EndOfDump>", "[Inferior "));
}
