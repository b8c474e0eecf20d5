#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#include <cmocka.h>

#include "base/text.h"
#include "base/timespan.h"
#include "cli/timestamp.h"

/* Friday 2026-12-25 09:30:00 UTC, which is 10:30 in the zone that main sets. */
#define NOW (1798191000 * SEC)
#define MIDNIGHT (NOW - 10 * HOUR - 30 * MINUTE)

static void reads_what_journalctl_reads(void **state)
{
	static const struct {
		const char *text;
		uint64_t time_us;
	} cases[] = {
		{"now", NOW},
		{"today", MIDNIGHT},
		{" Yesterday ", MIDNIGHT - DAY},
		{"tomorrow", MIDNIGHT + DAY},
		{"2026-12-25", MIDNIGHT},
		{"2026-12-25 10:30", NOW},
		{"Fri 2026-12-25 10:30:07", NOW + 7 * SEC},
		{"10:30", NOW},
		{"10:30:01", NOW + SEC},
		{"2026-12-25 09:30:00 UTC", NOW},
		{"2026-12-25T09:30:00.123Z", NOW + 123 * MSEC},
		{"2026-12-25T04:30-05:00", NOW},
		{"2026-07-01 12:00", 1782900000 * SEC},
		{"-1h 30min", NOW - 90 * MINUTE},
		{"+5s", NOW + 5 * SEC},
		{"2 days ago", NOW - 2 * DAY},
		{"1 year ago", NOW - 365 * DAY - 6 * HOUR},
		{"-100y", 0},
		{"@1798191000", NOW},
	};
	for (size_t i = 0; i < ELEMENTS(cases); i++) {
		uint64_t time_us = 1;
		if (timestamp_parse(cases[i].text, NOW, &time_us) < 0 || time_us != cases[i].time_us)
			fail_msg("'%s' gave %ju", cases[i].text, (uintmax_t)time_us);
	}
}

static void refuses_the_rest(void **state)
{
	uint64_t time_us;
	for (const char *const *text =
	             STRINGS("", "soon", "2h", "ago", "-", "@", "2026-02-30", "2026-13-01", "25:00",
	                     "1969-12-31", "10:30 sharp", "10:30:00.5h", "10:30+", "25/12/2026");
	     *text; text++)
		if (timestamp_parse(*text, NOW, &time_us) >= 0)
			fail_msg("'%s' passed", *text);
}

static void reads_what_it_prints(void **state)
{
	_cleanup_(arena_done) struct arena arena = {0};
	uint64_t time_us = 0;
	assert_int_equal(timestamp_parse(timestamp_format(&arena, NOW), 0, &time_us), 0);
	assert_int_equal(time_us, NOW);
}

int main(void)
{
	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
	tzset();
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_what_journalctl_reads),
		cmocka_unit_test(refuses_the_rest),
		cmocka_unit_test(reads_what_it_prints),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
