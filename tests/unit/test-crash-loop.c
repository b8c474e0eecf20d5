/* Which crashes count as repeats of an earlier one. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "daemon/crash/crash-loop.h"

#define CRASH_TICK 1000

static void count_report(void *count, struct pending_report pending)
{
	++*(unsigned *)count;
	pending_report_done(&pending);
}

static void add_crash(struct crash_loops *loops, uint64_t start_ticks, uint64_t ended_at)
{
	struct pending_report pending = {.subject.start_ticks = start_ticks, .report_fd = -1};
	VECTOR_ADD(&pending.hangs, (struct hang_record){.finding.fingerprint = "bug"});
	crash_loops_add(loops, pending, ended_at);
}

/* Of a JVM that started in that tick, after another had crashed in the middle of CRASH_TICK. */
static bool crash_is_folded(uint64_t start_ticks)
{
	static const char settings[] = "RateLimitBurst=1";
	struct service service = {.fd_limit = 1024};
	config_parse(&service.config, "f", settings, strlen(settings));
	assert_true(sd_event_new(&service.event) >= 0);
	unsigned reports = 0;
	struct crash_loops loops = {&service, count_report, &reports};

	uint64_t tick_us = SEC / sysconf(_SC_CLK_TCK), crashed_at = CRASH_TICK * tick_us + tick_us / 2;
	add_crash(&loops, 0, crashed_at);
	add_crash(&loops, start_ticks, crashed_at + SEC);
	bool folded = reports == 1;

	crash_loops_done(&loops);
	sd_event_unref(service.event);
	config_done(&service.config);
	return folded;
}

static void a_restart_within_the_tick_of_the_crash_is_a_repeat(void **state)
{
	assert_false(crash_is_folded(CRASH_TICK - 1));
	assert_true(crash_is_folded(CRASH_TICK + 1));
	assert_true(crash_is_folded(CRASH_TICK));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_restart_within_the_tick_of_the_crash_is_a_repeat),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
