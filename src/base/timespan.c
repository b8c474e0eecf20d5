#include "base/timespan.h"

#include <ctype.h>
#include <inttypes.h>
#include <time.h>

#define SPAN_MAX (36500 * DAY)

static uint64_t clock_us(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return timespec_us(now);
}

uint64_t monotonic_us(void)
{
	return clock_us(CLOCK_MONOTONIC);
}

uint64_t realtime_us(void)
{
	return clock_us(CLOCK_REALTIME);
}

uint64_t own_cpu_us(void)
{
	return clock_us(CLOCK_PROCESS_CPUTIME_ID);
}

void sleep_us(uint64_t span)
{
	struct timespec left = {.tv_sec = span / SEC, .tv_nsec = span % SEC * 1000};
	while (nanosleep(&left, &left) < 0 && errno == EINTR)
		;
}

/* 0 for an unknown unit. */
static uint64_t unit_size(const char *name, size_t length)
{
	static const struct {
		const char *names[5];
		uint64_t size;
	} units[] = {
		{{"us", "usec", "\u00b5s", "\u03bcs"}, 1},
		{{"ms", "msec"}, MSEC},
		{{"", "s", "sec", "second", "seconds"}, SEC},
		{{"m", "min", "minute", "minutes"}, MINUTE},
		{{"h", "hr", "hour", "hours"}, HOUR},
		{{"d", "day", "days"}, DAY},
		{{"w", "week", "weeks"}, 7 * DAY},
	};
	/* To systemd a capital M means months, so it must not pass for minutes. */
	if (length == 1 && *name == 'M')
		return 0;
	for (size_t i = 0; i < ELEMENTS(units); i++)
		for (size_t j = 0; j < ELEMENTS(units[i].names) && units[i].names[j]; j++)
			if (strlen(units[i].names[j]) == length &&
			    !strncasecmp(name, units[i].names[j], length))
				return units[i].size;
	return 0;
}

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, " \t");
}

int timespan_parse(const char *text, uint64_t *ret)
{
	double total = 0;
	text = skip_blanks(text);
	do {
		if (!isdigit((unsigned char)text[*text == '.']))
			return -EINVAL;
		double number = 0, scale = 1;
		for (; isdigit((unsigned char)*text); text++)
			number = number * 10 + (*text - '0');
		if (*text == '.')
			for (text++; isdigit((unsigned char)*text); text++)
				number += (*text - '0') * (scale /= 10);
		if (*text == '.')
			return -EINVAL;

		const char *unit = text = skip_blanks(text);
		while (isalpha((unsigned char)*text) || !isascii(*text))
			text++;
		uint64_t size = unit_size(unit, text - unit);
		if (!size)
			return -EINVAL;
		total += number * (double)size;
		text = skip_blanks(text);
	} while (*text);

	if (total > (double)SPAN_MAX)
		return -ERANGE;
	*ret = (uint64_t)(total * 2 + 1) / 2;
	return 0;
}

struct timespan_text timespan_format(uint64_t span)
{
	static const struct {
		const char *name;
		uint64_t size;
	} units[] = {{"d", DAY}, {"h", HOUR}, {"min", MINUTE}, {"s", SEC}, {"ms", MSEC}, {"us", 1}};
	size_t unit = 0;
	while (unit + 1 < ELEMENTS(units) && span < units[unit].size)
		unit++;

	struct timespan_text result;
	uint64_t whole = span / units[unit].size, rest = span % units[unit].size;
	if (units[unit].size > SEC && rest >= units[unit + 1].size)
		snprintf(result.text, sizeof(result.text), "%" PRIu64 "%s %" PRIu64 "%s", whole,
		         units[unit].name, rest / units[unit + 1].size, units[unit + 1].name);
	else if (units[unit].size == SEC && whole < 10 && rest >= SEC / 10)
		snprintf(result.text, sizeof(result.text), "%" PRIu64 ".%" PRIu64 "s", whole,
		         rest / (SEC / 10));
	else
		snprintf(result.text, sizeof(result.text), "%" PRIu64 "%s", whole,
		         span ? units[unit].name : "");
	return result;
}
