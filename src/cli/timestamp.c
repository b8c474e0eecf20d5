#include "cli/timestamp.h"

#include <ctype.h>
#include <time.h>

#include "base/text.h"
#include "base/timespan.h"

/* As systemd counts them. */
#define MONTH (2629800 * SEC)
#define YEAR (12 * MONTH)

static int parse_long_span(const char *text, uint64_t *ret)
{
	char *unit;
	unsigned long count = strtoul(text, &unit, 10);
	bool counted = isdigit((unsigned char)*text) && count <= 1000;
	unit += strspn(unit, " ");
	if (counted && equals_any(unit, STRINGS("M", "month", "months")))
		*ret = count * MONTH;
	else if (counted && equals_any(unit, STRINGS("y", "year", "years")))
		*ret = count * YEAR;
	else
		return timespan_parse(text, ret) < 0 ? -EINVAL : 0;
	return 0;
}

static int parse_relative(const char *text, bool past, uint64_t now_us, uint64_t *ret)
{
	uint64_t span;
	if (parse_long_span(text, &span) < 0)
		return -EINVAL;
	*ret = past ? now_us - MIN(span, now_us) : now_us + span;
	return 0;
}

/* Cuts a trailing "Z", "UTC" or "+01:00" off the text. */
static bool take_zone(char *text, long *ret_offset)
{
	char *zone = strchr(text, ':') ? strpbrk(strchr(text, ':'), "Z+-") : NULL;
	struct tm parts = {0};
	if (ends_with(text, " UTC"))
		zone = text + strlen(text) - strlen("UTC");
	else if (!zone || !streq(strptime(zone, "%z", &parts), ""))
		return false;
	while (zone > text && zone[-1] == ' ')
		zone--;
	*zone = '\0';
	*ret_offset = parts.tm_gmtoff;
	return true;
}

/* `parts` comes in as the start of today. */
static int parse_calendar(const char *text, struct tm *parts, uint64_t *ret_fraction_us)
{
	static const char *const days[] = {"yesterday", "today", "tomorrow"};
	for (size_t i = 0; i < ELEMENTS(days); i++)
		if (strcasecmp(text, days[i]) == 0) {
			parts->tm_mday += (int)i - 1;
			return 0;
		}

	const char *after_weekday = strptime(text, "%a ", &(struct tm){0});
	text = after_weekday ?: text;
	for (const char *const *format = STRINGS("%F %T", "%FT%T", "%T", "%F %R", "%FT%R", "%R", "%F");
	     *format; format++) {
		struct tm read = *parts;
		const char *rest = strptime(text, *format, &read);
		if (!rest)
			continue;
		bool has_fraction =
			ends_with(*format, "%T") && *rest == '.' && !rest[1 + strspn(rest + 1, "0123456789")];
		if (has_fraction ? timespan_parse(rest, ret_fraction_us) < 0 : *rest)
			continue;
		/* The 30th of February would pass as a day in March. */
		struct tm normal = read;
		timegm(&normal);
		*parts = read;
		return normal.tm_mday == read.tm_mday ? 0 : -EINVAL;
	}
	return -EINVAL;
}

static int parse_absolute(char *text, uint64_t now_us, uint64_t *ret)
{
	long offset = 0;
	bool zoned = take_zone(text, &offset);
	time_t now = (time_t)(now_us / SEC) + offset;
	struct tm parts;
	(zoned ? gmtime_r : localtime_r)(&now, &parts);
	parts = (struct tm){
		.tm_year = parts.tm_year, .tm_mon = parts.tm_mon, .tm_mday = parts.tm_mday, .tm_isdst = -1};

	uint64_t fraction_us = 0;
	if (parse_calendar(text, &parts, &fraction_us) < 0 || parts.tm_year < 70)
		return -EINVAL;
	time_t seconds = zoned ? timegm(&parts) - offset : mktime(&parts);
	*ret = MAX(seconds, 0) * SEC + fraction_us;
	return 0;
}

int timestamp_parse(const char *text, uint64_t now_us, uint64_t *ret)
{
	char copy[128];
	int length = snprintf(copy, sizeof(copy), "%s", text + strspn(text, " "));
	if (length >= (int)sizeof(copy))
		return -EINVAL;
	while (length && copy[length - 1] == ' ')
		copy[--length] = '\0';

	if (strcasecmp(copy, "now") == 0)
		return parse_relative("0", true, now_us, ret);
	if (*copy == '@')
		return parse_relative(copy + 1, false, 0, ret);
	if (*copy == '-' || *copy == '+')
		return parse_relative(copy + 1, *copy == '-', now_us, ret);
	if (!ends_with(copy, " ago"))
		return parse_absolute(copy, now_us, ret);
	copy[length - strlen(" ago")] = '\0';
	return parse_relative(copy, true, now_us, ret);
}

const char *timestamp_format(struct arena *arena, uint64_t time_us)
{
	char text[64];
	struct tm parts;
	localtime_r(&(time_t){time_us / SEC}, &parts);
	return arena_strndup(arena, text, strftime(text, sizeof(text), "%F %T", &parts));
}
