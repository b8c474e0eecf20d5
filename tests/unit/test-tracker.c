#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "watcher.h"

static void inspect(struct tracker *tracker, bool undecided)
{
	assert_true(tracker_has_suspect(tracker));
	tracker_nominate(tracker);
	tracker_judge(tracker, &(struct tid_list){(pid_t[]){1}, undecided});
	assert_false(tracker_has_suspect(tracker));
}

static unsigned passes_to_suspicion(struct tracker *tracker)
{
	unsigned passes = 0;
	for (; !tracker_has_suspect(tracker) && passes < 10000; passes++)
		pass(tracker, 1);
	return passes;
}

static void an_idle_thread_is_left_alone_until_the_sweep(void **state)
{
	TRACKER(1, &untimed_wait);
	assert_int_equal(passes_to_suspicion(&tracker), THRESHOLD);
	inspect(&tracker, false);
	assert_in_range(passes_to_suspicion(&tracker), 58 * THRESHOLD, 60 * THRESHOLD);
	inspect(&tracker, false);
	assert_int_equal(passes_to_suspicion(&tracker), 60 * THRESHOLD);
}

static void an_untimed_wait_is_suspect_again_after_a_run(void **state)
{
	TRACKER(1, &untimed_wait);
	pass(&tracker, THRESHOLD);
	inspect(&tracker, false);
	wake(&tracker, 1, 50, &untimed_wait);
	assert_int_equal(passes_to_suspicion(&tracker), THRESHOLD);
}

static void a_timed_wait_is_judged_once_for_each_place(void **state)
{
	TRACKER(1, &timed_wait);
	pass(&tracker, THRESHOLD);
	inspect(&tracker, false);
	wake(&tracker, 1, 900 * MSEC, &running);
	wake(&tracker, 1, 50, &timed_wait);
	pass(&tracker, 3 * THRESHOLD);
	assert_false(tracker_has_suspect(&tracker));

	struct task_syscall elsewhere = timed_wait;
	elsewhere.sp -= 64;
	wake(&tracker, 1, 50, &elsewhere);
	assert_int_equal(passes_to_suspicion(&tracker), THRESHOLD);
}

static void another_call_from_the_same_instruction_is_another_place(void **state)
{
	TRACKER(1, &timed_wait);
	pass(&tracker, THRESHOLD);
	inspect(&tracker, false);
	struct task_syscall other = timed_wait;
	other.number = SYS_clock_nanosleep;
	wake(&tracker, 1, 50, &other);
	assert_int_equal(passes_to_suspicion(&tracker), THRESHOLD);
}

static void waking_in_place_is_still_but_not_asleep(void **state)
{
	TRACKER(1, &timed_wait);
	struct task_syscall restarted = timed_wait;
	restarted.number = SYS_restart_syscall;
	const struct task_syscall *samples[] = {&timed_wait, &running, &restarted, &running, &running};
	for (size_t i = 0; i < THRESHOLD; i++)
		wake(&tracker, 1, 10 * MSEC, samples[i % ELEMENTS(samples)]);
	assert_true(tracker_has_suspect(&tracker));

	struct inspect_history history;
	tracker_history(&tracker, &history);
	assert_int_equal(history.threads.items[0].still_us, THRESHOLD * SEC);
	assert_int_equal(history.threads.items[0].asleep_us, 0);
	free(history.threads.items);
}

static void work_between_samples_is_a_move(void **state)
{
	TRACKER(1, &untimed_wait);
	pass(&tracker, THRESHOLD - 1);
	wake(&tracker, 1, 500 * MSEC, &untimed_wait);
	assert_int_equal(passes_to_suspicion(&tracker), THRESHOLD);
}

static void a_running_thread_is_a_suspect_once(void **state)
{
	TRACKER(1, &untimed_wait);
	for (size_t i = 0; i < THRESHOLD; i++)
		wake(&tracker, 1, SEC, &running);
	assert_false(tracker_has_suspect(&tracker));
	wake(&tracker, 1, SEC, &running);
	assert_true(tracker_has_suspect(&tracker));

	tracker_nominate(&tracker);
	tracker_judge(&tracker, &(struct tid_list){0});
	for (size_t i = 0; i < 3 * THRESHOLD; i++)
		wake(&tracker, 1, SEC, &running);
	assert_false(tracker_has_suspect(&tracker));
}

static void the_undecided_come_back_ever_later(void **state)
{
	TRACKER(1, &timed_wait);
	pass(&tracker, THRESHOLD);
	for (unsigned thresholds = 1; thresholds <= 8; thresholds *= 2) {
		inspect(&tracker, true);
		assert_int_equal(passes_to_suspicion(&tracker), thresholds * THRESHOLD);
	}
	inspect(&tracker, true);
	wake(&tracker, 1, 900 * MSEC, &running);
	wake(&tracker, 1, 50, &timed_wait);
	assert_int_equal(passes_to_suspicion(&tracker), THRESHOLD);
}

static void gaps_and_pauses_do_not_count(void **state)
{
	TRACKER(1, &untimed_wait);
	tracker_advance(&tracker, tracker.passed_at + HOUR, SEC);
	assert_int_equal(passes_to_suspicion(&tracker), THRESHOLD - 1);
	tracker_restart_ages(&tracker);
	assert_int_equal(passes_to_suspicion(&tracker), THRESHOLD);
}

static void a_verdict_does_not_cover_a_thread_that_moved_meanwhile(void **state)
{
	TRACKER(1, &untimed_wait);
	pass(&tracker, THRESHOLD);
	tracker_nominate(&tracker);
	wake(&tracker, 1, 50, &timed_wait);
	tracker_judge(&tracker, &(struct tid_list){0});
	assert_int_equal(passes_to_suspicion(&tracker), THRESHOLD);
}

static void new_rules_reopen_every_case(void **state)
{
	TRACKER(1, &timed_wait);
	pass(&tracker, THRESHOLD);
	inspect(&tracker, false);
	tracker_forget_judgements(&tracker);
	assert_true(tracker_has_suspect(&tracker));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_idle_thread_is_left_alone_until_the_sweep),
		cmocka_unit_test(an_untimed_wait_is_suspect_again_after_a_run),
		cmocka_unit_test(a_timed_wait_is_judged_once_for_each_place),
		cmocka_unit_test(another_call_from_the_same_instruction_is_another_place),
		cmocka_unit_test(waking_in_place_is_still_but_not_asleep),
		cmocka_unit_test(work_between_samples_is_a_move),
		cmocka_unit_test(a_running_thread_is_a_suspect_once),
		cmocka_unit_test(the_undecided_come_back_ever_later),
		cmocka_unit_test(gaps_and_pauses_do_not_count),
		cmocka_unit_test(a_verdict_does_not_cover_a_thread_that_moved_meanwhile),
		cmocka_unit_test(new_rules_reopen_every_case),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
