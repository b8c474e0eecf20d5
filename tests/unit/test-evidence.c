/* What a verdict needs. Each test has a case with the evidence and one without. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "made-up-process.h"

#define LOCK_A 0xa000
#define LOCK_B 0xb000

/* A thread that was woken and has not run yet looks as it did in its wait, however long it is watched. */
static void a_cycle_needs_a_second_read(void **state)
{
	for (int confirmed = 0; confirmed <= 1; confirmed++) {
		PLAY(play);
		struct actor *a = add_actor(&play, "a", "query");
		struct actor *b = add_waiter(&play, "b", WAIT_JAVA_LOCK, LOCK_B, a);
		wait_for(a, WAIT_MUTEX, LOCK_A, b);
		b->observed.confirmation = confirmed;
		assert_verdict(&play, confirmed ? "deadlock a b" : "stall/none a b");
	}
}

static void a_timed_wait_is_no_second_read_of_an_untimed_one(void **state)
{
	for (int timed = 0; timed <= 1; timed++) {
		PLAY(play);
		struct actor *waiter = add_waiter(&play, "waiter", WAIT_JAVA_LOCK, LOCK_A, NULL);
		waiter->now.wait.timed = timed;
		take_look(&play);
		waiter->now.wait.timed = false;
		take_look(&play);
		assert_int_equal(waiter->observed.activity.repeated, !timed);
	}
}

static void a_lock_is_abandoned_only_for_one_that_waits_for_good(void **state)
{
	for (int timed = 0; timed <= 1; timed++) {
		PLAY(play);
		struct actor *waiter = add_waiter(&play, "waiter", WAIT_MUTEX, LOCK_A, NULL);
		waiter->now.wait.owner_state = OWNER_ENDED;
		waiter->now.wait.timed = timed;
		assert_verdict(&play, timed ? "stall/none waiter" : "abandoned waiter");
	}
}

static void an_owner_that_is_denied_the_cpu_is_starved_and_not_stuck(void **state)
{
	for (int runnable = 0; runnable <= 1; runnable++) {
		PLAY(play);
		struct actor *owner = add_actor(&play, "owner", "compute");
		owner->now.runnable = runnable;
		add_waiter(&play, "waiter", WAIT_MUTEX, LOCK_A, owner);
		assert_verdict(&play,
		               runnable ? "stall/starved owner < waiter" : "stall/none owner < waiter");
	}
}

/* Spends the whole window on that many looks. */
static void take_few_looks(struct play *play, unsigned count)
{
	for (unsigned i = 0; i < count; i++) {
		play->looks = i * LOOKS / (count - 1);
		take_look(play);
	}
}

static void be_ready_to_run(struct actor *actor, uint64_t cpu_us_per_look)
{
	actor->now.runnable = true;
	actor->step.runs = 1;
	actor->step.cpu_ns = 1000 * cpu_us_per_look;
}

static void a_starved_owner_does_not_spin_however_few_looks_saw_it(void **state)
{
	for (unsigned looks = 2; looks <= LOOKS; looks++)
		for (int starved = 0; starved <= 1; starved++) {
			PLAY(play);
			struct actor *owner = add_actor(&play, "owner", "compute");
			be_ready_to_run(owner, starved ? 2 * MSEC : WINDOW / looks);
			add_waiter(&play, "waiter", WAIT_MUTEX, LOCK_A, owner);
			take_few_looks(&play, looks);
			assert_verdict(&play, starved ? "stall/starved owner < waiter"
			                              : "stall/spinning owner < waiter");
		}
}

static void an_owner_that_naps_is_starved_if_it_mostly_waits_for_a_cpu(void **state)
{
	for (int starved = 0; starved <= 1; starved++) {
		PLAY(play);
		struct actor *owner = add_waiter(&play, "owner", WAIT_SLEEP, 0, NULL);
		owner->step = (struct sample){.runs = 5, .cpu_ns = 1000 * MSEC};
		owner->step.queued_ns = 1000 * WINDOW / LOOKS * (starved ? 9 : 4) / 10;
		add_waiter(&play, "waiter", WAIT_MUTEX, LOCK_A, owner);
		assert_verdict(&play,
		               starved ? "stall/starved owner < waiter" : "stall/spinning owner < waiter");
	}
}

/* A thread that is no suspect is seen only in the first look and the last. */
static void a_starved_bystander_excuses_a_wait_and_one_caught_awake_does_not(void **state)
{
	static const enum wait_kind kinds[] = {WAIT_CONDVAR, WAIT_PARK, WAIT_SLEEP, WAIT_IO};
	for (size_t i = 0; i < ELEMENTS(kinds); i++)
		for (int starved = 0; starved <= 1; starved++) {
			PLAY(play);
			struct actor *producer = add_actor(&play, "producer", "compute");
			be_ready_to_run(producer, 4 * MSEC);
			producer->step.queued_ns = 1000 * (starved ? WINDOW / 2 : 10 * MSEC);
			add_waiter(&play, "waiter", WAIT_MUTEX, LOCK_A,
			           add_waiter(&play, "owner", kinds[i], 0, NULL));
			take_few_looks(&play, 2);
			assert_verdict(&play, starved ? "stall/starved owner < waiter"
			                              : "stall/none owner < waiter");
		}
}

static void a_bystander_that_is_seen_asleep_is_starved_only_by_long_waits(void **state)
{
	for (int long_waits = 0; long_waits <= 1; long_waits++) {
		PLAY(play);
		struct actor *poller = add_waiter(&play, "poller", WAIT_SLEEP, 0, NULL);
		poller->step = (struct sample){.runs = long_waits ? 3 : 300, .cpu_ns = 1000 * (5 * MSEC)};
		poller->step.queued_ns = 1000 * WINDOW * 7 / 10;
		add_waiter(&play, "waiter", WAIT_MUTEX, LOCK_A, NULL);
		take_few_looks(&play, 2);
		assert_verdict(&play, long_waits ? "stall/starved waiter" : "stall/none waiter");
	}
}

static void a_wait_for_a_cpu_counts_before_it_has_ended(void **state)
{
	PLAY(play);
	struct actor *producer = add_actor(&play, "producer", "compute");
	be_ready_to_run(producer, 2 * MSEC);
	producer->step.runs = 0; /* the first look saw it in the midst of its only turn */
	add_waiter(&play, "waiter", WAIT_MUTEX, LOCK_A, NULL);
	take_few_looks(&play, 2);
	assert_verdict(&play, "stall/starved waiter");
}

static void a_bystander_that_the_last_look_awaited_in_vain_is_starved(void **state)
{
	for (int in_vain = 0; in_vain <= 1; in_vain++) {
		PLAY(play);
		struct actor *producer = add_actor(&play, "producer", "compute");
		be_ready_to_run(producer, 2 * MSEC);
		producer->now.awaited_in_vain = in_vain;
		add_waiter(&play, "waiter", WAIT_MUTEX, LOCK_A, NULL);
		take_few_looks(&play, 2);
		assert_verdict(&play, in_vain ? "stall/starved waiter" : "stall/none waiter");
	}
}

static void an_abandoned_lock_needs_a_second_read(void **state)
{
	for (int confirmed = 0; confirmed <= 1; confirmed++) {
		PLAY(play);
		struct actor *waiter = add_waiter(&play, "waiter", WAIT_MUTEX, LOCK_A, NULL);
		waiter->now.wait.owner_state = OWNER_ENDED;
		waiter->observed.confirmation = confirmed;
		take_look(&play);
		assert_int_equal(conclude(&play), confirmed);
	}
}

static void a_crash_needs_a_second_read(void **state)
{
	for (int confirmed = 0; confirmed <= 1; confirmed++) {
		PLAY(play);
		struct actor *actor = add_waiter(&play, "decoder", WAIT_SLEEP, 0, NULL);
		struct crash crash = {"SIGSEGV", .frame = actor->frames[0]};
		actor->now.crash_mark = 1;
		actor->observed.crash = &crash;
		actor->observed.confirmation = confirmed;
		assert_verdict(&play, confirmed ? "crash decoder" : "");
	}
}

static void a_watcher_reports_no_deadlock_before_its_threshold(void **state)
{
	for (int old = 0; old <= 1; old++) {
		PLAY(play);
		struct actor *a = add_actor(&play, "a", "query");
		wait_for(a, WAIT_MUTEX, LOCK_A, add_waiter(&play, "b", WAIT_MUTEX, LOCK_B, a));
		play.analysis.threshold_us = 30 * SEC;
		uint64_t age = old ? 31 * SEC : 5 * SEC;
		set_age(a, age, age);
		assert_verdict(&play, old ? "deadlock a b" : "");
	}
}

/* A monitor that is seen without an owner is changing hands. */
static void a_monitor_stalls_only_behind_an_owner(void **state)
{
	for (int owned = 0; owned <= 1; owned++) {
		PLAY(play);
		struct actor *waiter = add_waiter(&play, "waiter", WAIT_MONITOR, LOCK_A, NULL);
		waiter->now.wait.owner_state = owned ? OWNER_UNMOUNTED : OWNER_UNKNOWN;
		assert_verdict(&play, owned ? "stall/none waiter" : "");
	}
}

static void a_queue_to_accept_is_idle_and_one_to_write_is_not(void **state)
{
	for (int accepts = 0; accepts <= 1; accepts++) {
		PLAY(play);
		struct actor *first = add_waiter(&play, "first", WAIT_IO, 0, NULL);
		struct actor *second = add_waiter(&play, "second", WAIT_JAVA_LOCK, LOCK_A, first);
		add_caller(&play, second, NULL, "java.util.concurrent.locks.ReentrantLock.lock");
		const char *method =
			accepts ? "sun.nio.ch.NioSocketImpl.accept" : "sun.nio.ch.NioSocketImpl.write";
		add_caller(&play, first, NULL, method);
		add_caller(&play, second, NULL, method);
		assert_verdict(&play, accepts ? "" : "stall/none first < second");
	}
}

/* A profiler's signals wake every thread, so only the condvar's count tells that the wait is a new one. */
static void under_a_profiler_a_condvar_stalls_only_in_one_turn(void **state)
{
	for (int served = 0; served <= 1; served++) {
		PLAY(play);
		struct actor *consumer = add_waiter(&play, "consumer", WAIT_CONDVAR, LOCK_A, NULL);
		consumer->observed.in_foreign_call = true;
		for (int i = 0; i < 3; i++)
			add_waiter(&play, "idle", WAIT_PARK, 0, NULL);
		for (size_t i = 0; i < play.count; i++)
			play.actors[i].step.runs = 10;
		while (play.looks <= LOOKS) {
			consumer->now.wait_turn = served ? 1 + play.looks : 1;
			take_look(&play);
		}
		assert_verdict(&play, served ? "" : "stall/none consumer");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_cycle_needs_a_second_read),
		cmocka_unit_test(a_timed_wait_is_no_second_read_of_an_untimed_one),
		cmocka_unit_test(a_lock_is_abandoned_only_for_one_that_waits_for_good),
		cmocka_unit_test(an_owner_that_is_denied_the_cpu_is_starved_and_not_stuck),
		cmocka_unit_test(a_starved_owner_does_not_spin_however_few_looks_saw_it),
		cmocka_unit_test(an_owner_that_naps_is_starved_if_it_mostly_waits_for_a_cpu),
		cmocka_unit_test(a_starved_bystander_excuses_a_wait_and_one_caught_awake_does_not),
		cmocka_unit_test(a_bystander_that_is_seen_asleep_is_starved_only_by_long_waits),
		cmocka_unit_test(a_wait_for_a_cpu_counts_before_it_has_ended),
		cmocka_unit_test(a_bystander_that_the_last_look_awaited_in_vain_is_starved),
		cmocka_unit_test(an_abandoned_lock_needs_a_second_read),
		cmocka_unit_test(a_crash_needs_a_second_read),
		cmocka_unit_test(a_watcher_reports_no_deadlock_before_its_threshold),
		cmocka_unit_test(a_monitor_stalls_only_behind_an_owner),
		cmocka_unit_test(a_queue_to_accept_is_idle_and_one_to_write_is_not),
		cmocka_unit_test(under_a_profiler_a_condvar_stalls_only_in_one_turn),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
