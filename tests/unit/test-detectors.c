/* Findings from waits with several owners, from threads that the kernel does not know, and from no wait. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/detectors/each.h"
#include "analysis/fingerprint.h"
#include "analysis/wording.h"
#include "made-up-process.h"

#define LOCK 0xa000
#define FUTURE 0xb000

static pid_t workers[] = {1, 2, 3};

/* In a kind of wait that is a stall if it lasts. */
static void wait_for_workers(struct play *play, struct actor *actor, bool any)
{
	struct wait *wait = wait_for(actor, WAIT_JAVA_LOCK, FUTURE, play->actors);
	wait->owners = (struct tid_list){workers, ELEMENTS(workers)};
	wait->any_owner_will_do = any;
}

/* "a", "b" and "c" each wait for a task that any of them could run. Returns the last. */
static struct actor *add_starved_pool(struct play *play)
{
	wait_for_workers(play, add_actor(play, "a", "run"), true);
	wait_for_workers(play, add_actor(play, "b", "run"), true);
	wait_for_workers(play, add_actor(play, "c", "run"), true);
	return &play->actors[2];
}

static void workers_that_all_wait_for_any_of_them_are_a_deadlock(void **state)
{
	PLAY(play);
	add_starved_pool(&play);
	wait_for_workers(&play, add_actor(&play, "client", "ask"), true);
	assert_verdict(&play, "deadlock a b c < client");
	assert_non_null(strstr(play.report->findings.items[0].summary, "wait for each other"));
}

static void one_worker_that_runs_frees_them_all(void **state)
{
	PLAY(play);
	add_starved_pool(&play)->now.waits = false;
	assert_verdict(&play, "");
}

static void one_that_can_time_out_leaves_only_a_stall(void **state)
{
	PLAY(play);
	add_starved_pool(&play)->now.wait.timed = true;
	assert_verdict(&play, "stall/none c a b");
	assert_non_null(strstr(play.report->findings.items[0].summary, "until a timeout ends it"));
}

static void workers_that_do_not_run_are_a_stall_of_the_one_that_waits_for_something_else(void **state)
{
	PLAY(play);
	wait_for(add_starved_pool(&play), WAIT_IO, 0, NULL);
	assert_verdict(&play, "stall/none c < a b");
}

static void a_client_that_can_be_served_is_not_blocked_by_one_workers_hang(void **state)
{
	PLAY(play);
	struct actor *worker = add_actor(&play, "a", "run");
	wait_for(worker, WAIT_MUTEX, LOCK, worker);
	wait_for(add_actor(&play, "b", "run"), WAIT_IO, 0, NULL);
	burn_cpu(add_waiter(&play, "c", WAIT_IO, 0, NULL));
	wait_for_workers(&play, add_actor(&play, "client", "ask"), true);
	assert_verdict(&play, "deadlock a");
}

static void a_pool_whose_last_worker_hangs_elsewhere_queues_behind_that(void **state)
{
	PLAY(play);
	struct actor *last = add_starved_pool(&play);
	wait_for(last, WAIT_MUTEX, LOCK, add_waiter(&play, "other", WAIT_MUTEX, LOCK + 1, last));
	assert_verdict(&play, "deadlock c other < a b");
}

static void and_is_no_deadlock_if_anyone_may_release_that_worker(void **state)
{
	for (int anyone = 0; anyone < 2; anyone++) {
		PLAY(play);
		struct wait *wait = wait_for(add_starved_pool(&play), WAIT_JAVA_LOCK, LOCK, NULL);
		wait->owner_state = OWNER_ENDED;
		wait->anyone_may_release = anyone;
		assert_verdict(&play, anyone ? "stall/none c < a b" : "abandoned c < a b");
	}
}

/* "a" waits for the workers of a second pool, "b" and "c", of which "b" waits for "a". */
static void a_cycle_across_pools_rests_on_every_worker(void **state)
{
	for (int anyone = 0; anyone < 2; anyone++) {
		PLAY(play);
		struct actor *a = add_actor(&play, "a", "run"),
			     *b = add_waiter(&play, "b", WAIT_MUTEX, LOCK, a);
		struct wait *for_pool = wait_for(a, WAIT_PARK, FUTURE, b);
		for_pool->owners = (struct tid_list){workers + 1, 2};
		for_pool->any_owner_will_do = true;
		struct wait *lost = wait_for(add_actor(&play, "c", "run"), WAIT_JAVA_LOCK, LOCK + 1, NULL);
		lost->owner_state = OWNER_ENDED;
		lost->anyone_may_release = anyone;
		assert_verdict(&play, anyone ? "stall/none a b; stall/none c" : "deadlock a b; abandoned c");
	}
}

static void a_waiter_for_all_is_not_freed_by_one(void **state)
{
	PLAY(play);
	add_starved_pool(&play)->now.waits = false;
	wait_for_workers(&play, play.actors, false);
	assert_verdict(&play, "deadlock a");
}

static void every_worker_needs_the_second_read(void **state)
{
	PLAY(play);
	add_starved_pool(&play)->observed.confirmation = 0;
	add_waiter(&play, "bystander", WAIT_PARK, LOCK, NULL);
	take_look(&play);
	_cleanup_(tid_set_done) struct tid_set unconfirmed = focus_on_unconfirmed(&play.analysis);
	assert_int_equal(unconfirmed.count, ELEMENTS(workers));
	assert_int_equal(conclude(&play), 0);
}

static void a_thread_that_the_kernel_does_not_know_is_a_node_like_any_other(void **state)
{
	PLAY(play);
	struct actor *unmounted = add_actor(&play, "unmounted", "query");
	unmounted->thread.tid = -1;
	wait_for(unmounted, WAIT_JAVA_LOCK, FUTURE,
	         add_waiter(&play, "platform", WAIT_MONITOR, LOCK, unmounted));
	assert_verdict(&play, "deadlock unmounted platform");
}

static bool burns_a_cpu(const struct waiters *waiters, size_t index)
{
	return activity_cpu_percent(&waiters->threads[index]->activity) == 100;
}

static void find_loops(struct conclusion *conclusion)
{
	for (size_t i = 0; i < conclusion->waiters.count; i++) {
		if (!burns_a_cpu(&conclusion->waiters, i))
			continue;
		struct cause *cause = conclusion_new_cause(conclusion);
		cause->progress = PROGRESS_SPINNING;
		cause->fingerprint = fingerprint_stack(conclusion->waiters.threads[i]->thread, 0);
		conclusion_blame(conclusion, cause, i);
	}
}

static bool has_run_for_long(const struct waiters *waiters, size_t index)
{
	const struct thread_age *age = waiters->threads[index]->age;
	return !age || age->still_us >= waiters->analysis->threshold_us;
}

static const struct detector loops = {
	.name = "loop",
	.kind = FINDING_STALL,
	.suspects = burns_a_cpu,
	.has_lasted = has_run_for_long,
	.find = find_loops,
	.summarise = summarise_stall,
};

static void a_cause_needs_no_waiter(void **state)
{

	PLAY(play);
	play.analysis.detectors = (const struct detector *const[]){&loops, NULL};
	burn_cpu(add_actor(&play, "looper-7", "spin"));
	add_actor(&play, "other", "idle");
	assert_verdict(&play, "stall/spinning looper-7");

	const struct finding *finding = play.report->findings.items;
	assert_string_equal(finding->summary,
	                    "\"looper-7\" in spin used 100% of a CPU in one place and moved no data in 1s");
	assert_string_equal(finding->ignore_rule, "IgnoreThread=looper-*");
	_cleanup_(tid_set_done) struct tid_set suspects = focus_on_suspects(&play.analysis);
	assert_int_equal(suspects.count, 1);
}

static void a_watcher_reports_it_once_its_detector_says_that_it_has_lasted(void **state)
{
	for (unsigned is_old = 0; is_old < 2; is_old++) {
		PLAY(play);
		play.analysis.detectors = (const struct detector *const[]){&loops, NULL};
		play.analysis.threshold_us = 30 * SEC;
		struct actor *looper = add_actor(&play, "looper", "spin");
		burn_cpu(looper);
		set_age(looper, is_old ? 31 * SEC : 29 * SEC, 0);
		assert_int_equal(run_window(&play), is_old);
		_cleanup_(tid_set_done) struct tid_set lasting = focus_on_lasting(&play.analysis);
		assert_int_equal(lasting.count, is_old);
	}
}

static void claim_last_thread(struct conclusion *conclusion)
{
	conclusion_new_cause(conclusion); /* which stays empty */
	conclusion_blame(conclusion, conclusion_new_cause(conclusion), conclusion->waiters.count - 1);
}

static void an_earlier_detector_has_the_first_claim_to_a_cycle(void **state)
{
	struct detector claimer = loops;
	claimer.find = claim_last_thread;
	PLAY(play);
	play.analysis.detectors =
		(const struct detector *const[]){&claimer, &deadlock_detector, &stall_detector, NULL};
	struct actor *a = add_actor(&play, "a", "query");
	wait_for(a, WAIT_MUTEX, LOCK, add_waiter(&play, "b", WAIT_MUTEX, LOCK + 1, a));
	assert_verdict(&play, "stall b < a");
}

static void an_unmounted_owner_that_is_found_changes_no_fingerprint(void **state)
{
	PLAY(unknown);
	add_waiter(&unknown, "waiter", WAIT_JAVA_LOCK, LOCK, NULL)->now.wait.owner_state = OWNER_UNMOUNTED;
	assert_verdict(&unknown, "stall/none waiter");

	PLAY(found);
	struct actor *owner = add_waiter(&found, "owner", WAIT_SLEEP, 0, NULL);
	owner->thread.tid = -7;
	add_waiter(&found, "waiter", WAIT_JAVA_LOCK, LOCK, owner);
	assert_verdict(&found, "stall/none owner < waiter");
	assert_string_equal(found.report->findings.items[0].fingerprint,
	                    unknown.report->findings.items[0].fingerprint);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(workers_that_all_wait_for_any_of_them_are_a_deadlock),
		cmocka_unit_test(one_worker_that_runs_frees_them_all),
		cmocka_unit_test(one_that_can_time_out_leaves_only_a_stall),
		cmocka_unit_test(
			workers_that_do_not_run_are_a_stall_of_the_one_that_waits_for_something_else),
		cmocka_unit_test(a_client_that_can_be_served_is_not_blocked_by_one_workers_hang),
		cmocka_unit_test(a_pool_whose_last_worker_hangs_elsewhere_queues_behind_that),
		cmocka_unit_test(and_is_no_deadlock_if_anyone_may_release_that_worker),
		cmocka_unit_test(a_cycle_across_pools_rests_on_every_worker),
		cmocka_unit_test(a_waiter_for_all_is_not_freed_by_one),
		cmocka_unit_test(every_worker_needs_the_second_read),
		cmocka_unit_test(a_thread_that_the_kernel_does_not_know_is_a_node_like_any_other),
		cmocka_unit_test(a_cause_needs_no_waiter),
		cmocka_unit_test(a_watcher_reports_it_once_its_detector_says_that_it_has_lasted),
		cmocka_unit_test(an_earlier_detector_has_the_first_claim_to_a_cycle),
		cmocka_unit_test(an_unmounted_owner_that_is_found_changes_no_fingerprint),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
