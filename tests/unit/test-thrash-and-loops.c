/* Findings for threads that run and get nowhere: the collector's, and those in a loop. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "made-up-process.h"

#define LOCK 0xa000
#define LOOK_US (WINDOW / LOOKS)
#define THRASH "stall/spinning VM Thread < query"

static const struct heap_reading full_heap = {
	.used = 98 * MIB,
	.max = 100 * MIB,
	.room = 100 * MIB,
	.room_used = 98 * MIB,
	.left = 97 * MIB,
	.allocated = MIB,
	.collecting = true,
	.full_collections = 50,
	.has_times = true,
};

/* Returns the thread of the program. */
static struct actor *add_collector_and_query(struct play *play)
{
	struct actor *collector = add_actor(play, "VM Thread", "collect"),
		     *query = add_actor(play, "query", "ask");
	collector->thread.role = ROLE_VM;
	burn_cpu(collector);
	play->analysis.heap.vm_thread = collector->thread.tid;
	query->thread.java_state = "RUNNABLE";
	add_caller(play, query, NULL, "Main.query");
	return query;
}

/* `step` is what each look adds to the counts. */
static void watch_heap(struct play *play, struct heap_reading heap, struct heap_reading step)
{
	for (uint64_t look = 0; look <= LOOKS; look++) {
		heap_history_add(&play->analysis.heap, &heap, HOUR + look * LOOK_US);
		heap.full_collections += step.full_collections;
		heap.unpaused_us += step.unpaused_us;
		heap.allocated += step.allocated;
	}
}

static void assert_heap_verdict(struct heap_reading heap, struct heap_reading step, const char *wanted)
{
	PLAY(play);
	struct actor *query = add_collector_and_query(&play);
	if (heap.concurrent)
		wait_for(query, WAIT_SEMAPHORE, LOCK, NULL);
	watch_heap(&play, heap, step);
	assert_verdict(&play, wanted);
}

static void collections_must_take_the_time_and_free_little(void **state)
{
	struct heap_reading step = {.full_collections = 1, .unpaused_us = LOOK_US / 20},
			    half_live = full_heap;
	assert_heap_verdict(full_heap, step, THRASH);
	half_live.left = 50 * MIB;
	assert_heap_verdict(half_live, step, "");
	step.unpaused_us = LOOK_US * 3 / 4;
	assert_heap_verdict(full_heap, step, "");
}

static void a_long_collection_counts_if_it_followed_hard_on_one_in_vain(void **state)
{
	struct heap_reading heap = full_heap, step = {0};
	heap.in_full_collection = true;
	heap.mean_full_us = 10 * SEC;
	heap.gap_us = MINUTE;
	assert_heap_verdict(heap, step, "");
	heap.gap_us = 20 * MSEC;
	assert_heap_verdict(heap, step, THRASH);
	heap.left = 30 * MIB;
	assert_heap_verdict(heap, step, "");
}

static void a_concurrent_collector_is_judged_by_what_threads_are_given(void **state)
{
	struct heap_reading heap = full_heap, step = {.full_collections = 1, .allocated = MIB};
	heap.concurrent = true;
	assert_heap_verdict(heap, step, THRASH);
	step.allocated = 40 * MIB;
	assert_heap_verdict(heap, step, "");
}

static void a_concurrent_collector_that_stalls_nobody_is_no_hang(void **state)
{
	PLAY(play);
	struct heap_reading heap = full_heap;
	heap.concurrent = true;
	add_collector_and_query(&play);
	watch_heap(&play, heap, (struct heap_reading){.full_collections = 1});
	assert_verdict(&play, "");
}

static void a_watcher_notes_thrash_before_it_reports_it(void **state)
{
	_cleanup_(standstills_done) struct standstills standstills = {0};
	for (int inspection = 0; inspection < 2; inspection++) {
		PLAY(play);
		play.analysis.standstills = &standstills;
		play.analysis.threshold_us = MINUTE;
		add_collector_and_query(&play);
		watch_heap(&play, full_heap, (struct heap_reading){.full_collections = 1});
		assert_verdict(&play, inspection ? THRASH : "");
		assert_int_equal(standstills.noted.count, 1);
		standstills.noted.items[0].age_us = MINUTE;
		map_put(&standstills.earlier, standstills.noted.items[0].key, standstills.noted.items);
	}
}

static struct actor *add_looper(struct play *play, const char *name)
{
	struct actor *actor = add_actor(play, name, name);
	burn_cpu(actor);
	actor->now.sign = (struct sign){SIGN_ENDLESS_LOOP, 7, "a ring"};
	return actor;
}

static void threads_in_one_loop_are_one_finding(void **state)
{
	PLAY(play);
	add_waiter(&play, "user", WAIT_MONITOR, LOCK, add_looper(&play, "a"));
	add_looper(&play, "b");
	add_looper(&play, "suspended")->observed.held = true;
	add_looper(&play, "ignored");
	VECTOR_ADD(&play.rules, (struct rule){RULE_IGNORE_THREAD, "ignored"});
	assert_verdict(&play, "stall/spinning a b < user");
	assert_int_equal(play.report->findings.items[0].cause, CAUSE_ENDLESS_LOOP);
}

static void a_ring_that_shows_for_an_instant_is_no_loop(void **state)
{
	PLAY(play);
	struct actor *racer = add_looper(&play, "racer");
	racer->now.sign.kind = SIGN_NONE;
	while (play.looks < LOOKS)
		take_look(&play);
	racer->now.sign.kind = SIGN_ENDLESS_LOOP;
	assert_verdict(&play, "");
}

static void a_loop_that_has_plain_stall_has_the_fingerprint_of_that_stall(void **state)
{
	PLAY(shown);
	PLAY(unshown);
	add_waiter(&shown, "user", WAIT_MONITOR, LOCK, add_looper(&shown, "owner"));
	add_waiter(&unshown, "user", WAIT_MONITOR, LOCK, add_looper(&unshown, "owner"));
	unshown.actors[0].now.sign = (struct sign){0};
	assert_int_equal(run_window(&shown) + run_window(&unshown), 2);
	assert_string_equal(shown.report->findings.items[0].fingerprint,
	                    unshown.report->findings.items[0].fingerprint);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(collections_must_take_the_time_and_free_little),
		cmocka_unit_test(a_long_collection_counts_if_it_followed_hard_on_one_in_vain),
		cmocka_unit_test(a_concurrent_collector_is_judged_by_what_threads_are_given),
		cmocka_unit_test(a_concurrent_collector_that_stalls_nobody_is_no_hang),
		cmocka_unit_test(a_watcher_notes_thrash_before_it_reports_it),
		cmocka_unit_test(threads_in_one_loop_are_one_finding),
		cmocka_unit_test(a_ring_that_shows_for_an_instant_is_no_loop),
		cmocka_unit_test(a_loop_that_has_plain_stall_has_the_fingerprint_of_that_stall),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
