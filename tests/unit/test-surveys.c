#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "daemon/watch/surveys.h"
#include "watcher.h"

#define NEVER 1000

#define SURVEYS() _cleanup_(surveys_done) struct surveys surveys = {0}
#define DIGEST() _cleanup_(freep) struct digest *digest = xcalloc(1, sizeof(*digest))

static void inspect(struct surveys *surveys, struct tracker *tracker, const struct digest *digest)
{
	tracker_nominate(tracker);
	surveys_update(surveys, tracker, digest);
}

static unsigned passes_to_survey(const struct surveys *surveys, struct tracker *tracker)
{
	unsigned passes = 0;
	for (; !survey_is_due(surveys, tracker) && passes < NEVER; passes++)
		pass(tracker, 1);
	return passes;
}

static void a_process_at_rest_gets_none_until_a_thread_moves(void **state)
{
	TRACKER(2, &timed_wait);
	SURVEYS();
	DIGEST();
	inspect(&surveys, &tracker, digest);
	wake(&tracker, 1, 50, &timed_wait);
	assert_int_equal(passes_to_survey(&surveys, &tracker), NEVER);
	wake(&tracker, 1, 50, &untimed_wait);
	assert_int_equal(passes_to_survey(&surveys, &tracker), 0);
}

static void dear_ones_are_spaced_out_up_to_a_limit(void **state)
{
	TRACKER(2, &timed_wait);
	SURVEYS();
	DIGEST();
	digest->needs_surveys = true;
	inspect(&surveys, &tracker, digest);
	assert_int_equal(passes_to_survey(&surveys, &tracker), THRESHOLD);
	digest->cpu_us = SEC;
	inspect(&surveys, &tracker, digest);
	assert_int_equal(passes_to_survey(&surveys, &tracker), 4 * THRESHOLD);
}

static void a_standstill_is_compared_when_it_is_a_threshold_old(void **state)
{
	TRACKER(2, &timed_wait);
	SURVEYS();
	DIGEST();
	digest->cpu_us = SEC;
	digest->standstills.items[digest->standstills.count++] = (struct standstill){7, 8, 3 * SEC, 2};
	inspect(&surveys, &tracker, digest);
	assert_int_equal(passes_to_survey(&surveys, &tracker), THRESHOLD - 3);

	struct inspect_history history;
	tracker_history(&tracker, &history);
	surveys_add_to_history(&surveys, &tracker, &history);
	assert_true(!history.threads.items[0].surveyed && history.threads.items[1].surveyed);
	assert_int_equal(standstill_note(&history.standstills, 7, 8, 0), THRESHOLD * SEC);
	assert_int_equal(standstill_note(&history.standstills, 7, 9, 0), 0);
	assert_int_equal(history.standstills.noted.count, 1);
	standstills_done(&history.standstills);
	free(history.threads.items);
}

static void one_with_grace_outlasts_an_inspection_that_misses_it(void **state)
{
	TRACKER(2, &timed_wait);
	SURVEYS();
	DIGEST();
	digest->standstills.items[digest->standstills.count++] = (struct standstill){7, 8, .grace = 1};
	inspect(&surveys, &tracker, digest);
	digest->standstills.count = 0;
	pass(&tracker, THRESHOLD);
	inspect(&surveys, &tracker, digest);
	assert_int_equal(surveys.standstills.count, 1);
	assert_int_equal(surveys.standstills.items[0].age_us, THRESHOLD * SEC);
	inspect(&surveys, &tracker, digest);
	assert_int_equal(surveys.standstills.count, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_process_at_rest_gets_none_until_a_thread_moves),
		cmocka_unit_test(dear_ones_are_spaced_out_up_to_a_limit),
		cmocka_unit_test(a_standstill_is_compared_when_it_is_a_threshold_old),
		cmocka_unit_test(one_with_grace_outlasts_an_inspection_that_misses_it),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
