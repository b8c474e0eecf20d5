#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/fingerprint.h"
#include "made-up-process.h"

#define LOCK 0x1000

static struct actor *add_poller(struct play *play, const char *name, enum wait_kind kind)
{
	struct actor *actor = add_waiter(play, name, kind, LOCK, NULL);
	actor->now.lock_epoch = 1;
	actor->now.runnable = true;
	actor->now.wait.object = "awaited";
	actor->now.wait.plain.is_refined = true;
	actor->step.place.here = 1;
	burn_cpu(actor);
	return actor;
}

static const struct finding *only_finding(const struct play *play)
{
	assert_int_equal(play->report->findings.count, 1);
	return play->report->findings.items;
}

static void a_spinner_is_lone_only_with_nobody_behind_it(void **state)
{
	PLAY(alone);
	add_poller(&alone, "spinner", WAIT_SPIN);
	assert_verdict(&alone, "stall/spinning spinner");
	assert_int_equal(only_finding(&alone)->cause, CAUSE_LONE_SPIN);
	assert_false(only_finding(&alone)->has_plain_stall);

	PLAY(followed);
	add_waiter(&followed, "victim", WAIT_MUTEX, 0x2000, add_poller(&followed, "spinner", WAIT_SPIN));
	assert_verdict(&followed, "stall/spinning spinner < victim");
	assert_int_equal(only_finding(&followed)->cause, CAUSE_NONE);
}

static void a_spin_lock_that_another_spinner_gets_is_contended(void **state)
{
	PLAY(play);
	add_poller(&play, "unlucky", WAIT_SPIN);
	struct actor *lucky = add_poller(&play, "lucky", WAIT_SPIN);
	take_look(&play);
	lucky->now.waits = false;
	assert_verdict(&play, "");
}

static void a_writer_stalls_though_its_readers_change(void **state)
{
	PLAY(play);
	struct actor *early = add_actor(&play, "early", "scan"), *late = add_actor(&play, "late", "scan");
	struct actor *writer = add_waiter(&play, "writer", WAIT_RWLOCK, LOCK, early);
	writer->now.wait.owner_is_deduced = true;
	take_look(&play);
	writer->now.wait.owner = late->thread.tid;
	assert_verdict(&play, "stall/none late < writer");
}

static void a_spinning_driver_is_no_work_and_no_ground_for_action(void **state)
{
	PLAY(play);
	add_waiter(&play, "scorer", WAIT_MUTEX, 0x2000, add_poller(&play, "trainer", WAIT_GPU));
	assert_verdict(&play, "stall/none trainer < scorer");
	assert_int_equal(only_finding(&play)->cause, CAUSE_GPU_WAIT);
	assert_false(only_finding(&play)->has_plain_stall);
}

static void gpu_calls_that_return_or_may_are_work(void **state)
{
	for (int returns = 0; returns < 2; returns++) {
		PLAY(play);
		struct actor *trainer = add_poller(&play, "trainer", WAIT_GPU);
		add_waiter(&play, "scorer", WAIT_MUTEX, 0x2000, trainer);
		take_look(&play);
		trainer->now.exits += returns;
		trainer->now.wait.may_have_returned = !returns;
		assert_verdict(&play, "stall/working trainer < scorer");
		assert_int_equal(only_finding(&play)->cause, CAUSE_NONE);
	}
}

static void a_deduced_holder_changes_no_fingerprint_and_lifts_no_rule(void **state)
{
	PLAY(unknown);
	add_waiter(&unknown, "writer", WAIT_RWLOCK, LOCK, NULL);
	assert_verdict(&unknown, "stall/none writer");

	PLAY(known);
	add_waiter(&known, "writer", WAIT_RWLOCK, LOCK, add_actor(&known, "reader", "scan"))
		->now.wait.owner_is_deduced = true;
	assert_verdict(&known, "stall/none reader < writer");
	assert_string_equal(only_finding(&known)->fingerprint, only_finding(&unknown)->fingerprint);

	PLAY(ignored);
	struct actor *writer =
		add_waiter(&ignored, "writer", WAIT_RWLOCK, LOCK, add_actor(&ignored, "reader", "scan"));
	writer->now.wait.owner_is_deduced = true;
	add_waiter(&ignored, "victim", WAIT_MUTEX, 0x2000, writer);
	VECTOR_ADD(&ignored.rules, (struct rule){RULE_IGNORE_THREAD, "writer"});
	assert_verdict(&ignored, "");
}

static void a_wait_keeps_the_fingerprint_of_its_plain_kind(void **state)
{
	PLAY(play);
	struct actor *caller = add_actor(&play, "caller", "load");
	caller->thread.wait = &(struct wait){WAIT_FUTEX};
	uint64_t plain = fingerprint_wait(&caller->thread);
	caller->thread.wait = &(struct wait){WAIT_FUTURE, .plain = {true, true, true, WAIT_FUTEX}};
	assert_int_equal(fingerprint_wait(&caller->thread), plain);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_spinner_is_lone_only_with_nobody_behind_it),
		cmocka_unit_test(a_spin_lock_that_another_spinner_gets_is_contended),
		cmocka_unit_test(a_writer_stalls_though_its_readers_change),
		cmocka_unit_test(a_spinning_driver_is_no_work_and_no_ground_for_action),
		cmocka_unit_test(gpu_calls_that_return_or_may_are_work),
		cmocka_unit_test(a_deduced_holder_changes_no_fingerprint_and_lifts_no_rule),
		cmocka_unit_test(a_wait_keeps_the_fingerprint_of_its_plain_kind),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
