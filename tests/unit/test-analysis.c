/* Findings from made-up samples. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "made-up-process.h"

enum {
	LOCK_A = 0xa000,
	LOCK_B = 0xb000,
	LOCK_C = 0xc000,
};

/* "a" and "b", each waiting for a lock that the other holds. */
static struct actor *add_cycle(struct play *play)
{
	struct actor *a = add_actor(play, "a", "query");
	wait_for(a, WAIT_MUTEX, LOCK_A, add_waiter(play, "b", WAIT_MONITOR, LOCK_B, a));
	return a;
}

/* "owner", and "waiter" behind it. */
static struct actor *add_queue(struct play *play, enum wait_kind kind)
{
	struct actor *owner = add_actor(play, "owner", "flush");
	add_waiter(play, "waiter", kind, LOCK_A, owner);
	return owner;
}

static void crash_in(struct play *play, struct actor *actor)
{
	actor->now.crash_mark = actor->thread.tid;
	actor->observed.crash = ARENA_NEW(&play->report->arena, struct crash);
	*actor->observed.crash = (struct crash){"SIGSEGV", .frame = actor->frames[0]};
}

static void a_deadlock_is_one_finding_with_all_who_queue_behind_it(void **state)
{
	PLAY(play);
	struct actor *direct = add_actor(&play, "direct", "read");
	wait_for(direct, WAIT_MONITOR, LOCK_B, add_cycle(&play));
	add_waiter(&play, "indirect", WAIT_JAVA_LOCK, LOCK_C, direct);
	add_waiter(&play, "idle", WAIT_PARK, 0xd000, NULL);
	assert_verdict(&play, "deadlock a b < direct indirect");
	assert_int_equal(play.report->findings.items[0].duration_us, WINDOW);
	assert_int_equal(report_exit_status(play.report), 4);
}

static void a_cycle_is_listed_in_the_order_of_its_waits(void **state)
{
	PLAY(play);
	struct actor *a = add_actor(&play, "a", "a"), *b = add_waiter(&play, "b", WAIT_JOIN, LOCK_B, a);
	wait_for(a, WAIT_CLASS_INIT, LOCK_A, add_waiter(&play, "c", WAIT_RWLOCK, LOCK_C, b));
	struct actor *self = add_actor(&play, "self", "again");
	wait_for(self, WAIT_MUTEX, 0xd000, self);
	assert_verdict(&play, "deadlock a c b; deadlock self");
}

static void a_single_look_finds_a_deadlock_and_no_stall(void **state)
{
	PLAY(play);
	add_cycle(&play);
	wait_for(add_actor(&play, "stalled", "lock"), WAIT_MUTEX, LOCK_C, add_actor(&play, "owner", "flush"));
	take_look(&play);
	assert_int_equal(conclude(&play), 1);
	assert_int_equal(play.report->findings.items[0].kind, FINDING_DEADLOCK);
}

static void a_cycle_with_a_timed_wait_is_only_a_stall(void **state)
{
	PLAY(play);
	add_cycle(&play)->now.wait.timed = true;
	assert_verdict(&play, "stall/none a b");
}

static void a_cycle_that_backs_off_and_tries_again_is_nothing(void **state)
{
	PLAY(play);
	struct actor *a = add_cycle(&play);
	a->now.wait.timed = true;
	a[0].step.runs = a[1].step.runs = 20;
	assert_verdict(&play, "");
}

static void a_cycle_needs_a_second_read_of_all_its_waits_at_once(void **state)
{
	const unsigned rounds[][2] = {{0, 0}, {1, 0}, {1, 2}};
	for (size_t i = 0; i < ELEMENTS(rounds); i++) {
		PLAY(play);
		struct actor *a = add_cycle(&play);
		struct actor *bystander = add_waiter(&play, "bystander", WAIT_MUTEX, LOCK_A, a + 1);
		a[0].observed.confirmation = rounds[i][0];
		a[1].observed.confirmation = rounds[i][1];
		take_look(&play);
		_cleanup_(tid_set_done) struct tid_set unconfirmed = focus_on_unconfirmed(&play.analysis);
		assert_int_equal(unconfirmed.count, 2);
		assert_false(tid_set_has(&unconfirmed, bystander->thread.tid));
		assert_int_equal(conclude(&play), 0);
	}
}

static void a_cycle_seen_only_in_the_last_look_is_nothing(void **state)
{
	PLAY(play);
	struct actor *a = add_cycle(&play);
	for (struct actor *each = a; each < a + 2; each++) {
		each->observed.confirmation = 0;
		each->now.waits = false;
		burn_cpu(each);
	}
	while (play.looks < LOOKS)
		take_look(&play);
	a[0].now.waits = a[1].now.waits = true;
	assert_verdict(&play, "");
}

static void an_abandoned_lock_names_all_its_waiters(void **state)
{
	for (enum owner_state why = OWNER_ENDED; why <= OWNER_INVALID; why++) {
		PLAY(play);
		struct actor *a = add_waiter(&play, "a", WAIT_MUTEX, LOCK_A, NULL);
		add_waiter(&play, "b", WAIT_MUTEX, LOCK_A, NULL)->now.wait.owner_state = why;
		add_waiter(&play, "other", WAIT_MUTEX, LOCK_B, NULL)->now.wait.owner_state = why;
		add_waiter(&play, "behind", WAIT_MONITOR, LOCK_C, a);
		a->now.wait.owner_state = why;
		assert_verdict(&play, "abandoned a b < behind; abandoned other");
	}
}

static void a_join_on_a_thread_that_just_ended_is_not_abandoned(void **state)
{
	PLAY(play);
	add_waiter(&play, "joiner", WAIT_JOIN, LOCK_A, NULL)->now.wait.owner_state = OWNER_ENDED;
	assert_verdict(&play, "");
}

static void a_wait_for_anything_with_an_owner_stalls(void **state)
{
	const enum wait_kind kinds[] = {WAIT_MUTEX,     WAIT_RWLOCK,       WAIT_ONCE,
	                                WAIT_MONITOR,   WAIT_JAVA_LOCK,    WAIT_CLASS_INIT,
	                                WAIT_SAFEPOINT, WAIT_JNI_CRITICAL, WAIT_FILE_LOCK};
	for (size_t i = 0; i < ELEMENTS(kinds); i++) {
		PLAY(play);
		wait_for(add_queue(&play, kinds[i]), WAIT_IO, 0, NULL);
		add_waiter(&play, "further", WAIT_MUTEX, LOCK_B, &play.actors[1]);
		assert_verdict(&play, "stall/none owner < waiter further");
		assert_int_equal(report_exit_status(play.report), 3);
	}
}

static void progress_tells_slow_from_stuck(void **state)
{
	const struct {
		struct sample step;
		const char *verdict, *evidence;
	} cases[] = {
		{{0}, "stall/none owner < waiter", "did not run"},
		{{.cpu_ns = 50000000}, "stall/spinning owner < waiter", "50% of a CPU"},
		{{.runs = 1}, "stall/spinning owner < waiter", "no data"},
		{{.runs = 1, .io_bytes = 100}, "stall/working owner < waiter", "1000 bytes"},
		{{.runs = 1, .place.here = 1}, "stall/working owner < waiter", "moved through"},
	};
	for (size_t i = 0; i < ELEMENTS(cases); i++) {
		PLAY(play);
		add_queue(&play, WAIT_MUTEX)->step = cases[i].step;
		assert_verdict(&play, cases[i].verdict);
		assert_true(contains(play.report->findings.items[0].summary, cases[i].evidence));
	}
}

static void a_loop_around_one_call_is_one_place(void **state)
{
	for (unsigned phase = 0; phase < 2; phase++) {
		PLAY(play);
		struct actor *owner = add_queue(&play, WAIT_MUTEX);
		burn_cpu(owner);
		for (; play.looks <= LOOKS; take_look(&play))
			owner->now.place =
				play.looks % 2 == phase ? (struct place){30, 20} : (struct place){20, 10};
		assert_verdict(&play, "stall/spinning owner < waiter");
	}
}

static void with_no_owner_in_sight_the_chain_ends_at_the_waiters(void **state)
{
	PLAY(play);
	struct actor *writer = add_waiter(&play, "writer", WAIT_RWLOCK, LOCK_A, NULL);
	add_waiter(&play, "writer2", WAIT_RWLOCK, LOCK_A, NULL);
	add_waiter(&play, "behind", WAIT_MUTEX, LOCK_B, writer);
	struct wait *file = wait_for(add_actor(&play, "locker", "open_db"), WAIT_FILE_LOCK, 0, NULL);
	*file = (struct wait){WAIT_FILE_LOCK, "/db", .owner_state = OWNER_PROCESS, .owner_pid = 1};
	assert_verdict(&play, "stall/none writer writer2 < behind; stall/none locker");
}

static void an_ownerless_wait_stalls_only_untimed_in_code_that_java_called(void **state)
{
	const enum wait_kind kinds[] = {WAIT_CONDVAR, WAIT_SEMAPHORE, WAIT_BARRIER, WAIT_FUTEX, WAIT_JOIN};
	for (size_t i = 0; i < ELEMENTS(kinds); i++) {
		PLAY(play);
		add_waiter(&play, "stuck", kinds[i], LOCK_A, NULL)->observed.in_foreign_call = true;
		add_waiter(&play, "pool", kinds[i], LOCK_B, NULL)->thread.role = ROLE_NATIVE;
		struct actor *timed = add_waiter(&play, "timed", kinds[i], LOCK_C, NULL);
		struct actor *served = add_waiter(&play, "served", kinds[i], 0xd000, NULL);
		timed->observed.in_foreign_call = timed->now.wait.timed = served->observed.in_foreign_call =
			true;
		served->step.runs = 1;
		assert_verdict(&play, "stall/none stuck");
	}
}

static void uninterruptible_sleep_stalls_unless_it_keeps_ending(void **state)
{
	PLAY(play);
	add_waiter(&play, "stuck", WAIT_KERNEL, 0, NULL)->observed.uninterruptible = true;
	struct actor *syncing = add_waiter(&play, "syncing", WAIT_KERNEL, 0, NULL);
	syncing->observed.uninterruptible = true;
	syncing->step.runs = 5;
	assert_verdict(&play, "stall/none stuck");
}

static void an_exit_that_drags_on_is_blamed_on_whom_it_waits_for(void **state)
{
	PLAY(play);
	struct actor *hook = add_waiter(&play, "hook", WAIT_PARK, LOCK_A, NULL);
	add_waiter(&play, "exiter", WAIT_JOIN, LOCK_B, hook)->now.exiting = true;
	assert_verdict(&play, "stall/none hook < exiter");
	assert_true(contains(play.report->findings.items[0].summary, "exit"));
}

static void an_exit_that_began_within_the_window_is_nothing(void **state)
{
	PLAY(play);
	struct actor *exiter = add_actor(&play, "exiter", "main");
	burn_cpu(exiter);
	take_look(&play);
	exiter->now.exiting = true;
	assert_verdict(&play, "");
}

static void idle_and_busy_threads_are_nothing(void **state)
{
	PLAY(play);
	const enum wait_kind kinds[] = {WAIT_PARK, WAIT_OBJECT_WAIT, WAIT_CONDVAR,
	                                WAIT_IO,   WAIT_SLEEP,       WAIT_CHILD};
	for (size_t i = 0; i < 4 * ELEMENTS(kinds); i++)
		add_waiter(&play, "idle", kinds[i / 4], LOCK_A + i / 4, NULL);
	add_waiter(&play, "reader", WAIT_IO, 0, NULL)->observed.in_foreign_call = true;
	struct actor *computer = add_actor(&play, "computer", "solve");
	burn_cpu(computer);
	add_waiter(&play, "joiner", WAIT_JOIN, LOCK_B, computer);
	add_waiter(&play, "launcher", WAIT_JOIN, LOCK_C, &play.actors[0])->thread.role = ROLE_VM;
	add_waiter(&play, "housekeeper", WAIT_MUTEX, 0xd000, NULL)->thread.role = ROLE_VM;
	assert_verdict(&play, "");
	assert_int_equal(focus_on_suspects(&play.analysis).count, 0);
}

static void a_lock_that_changes_hands_is_contention(void **state)
{
	for (int monitor = 0; monitor < 2; monitor++) {
		PLAY(play);
		enum wait_kind kind = monitor ? WAIT_MONITOR : WAIT_MUTEX;
		struct actor *a = add_actor(&play, "a", "work"), *b = add_actor(&play, "b", "work");
		struct actor *last = add_actor(&play, "last", "work");
		burn_cpu(a);
		burn_cpu(b);
		for (; play.looks <= LOOKS; take_look(&play))
			wait_for(last, kind, LOCK_A, play.looks == 5 ? b : a);
		assert_verdict(&play, "");
	}
}

static void an_unfair_lock_that_goes_back_to_one_owner_is_contention(void **state)
{
	const enum wait_kind kinds[] = {WAIT_MUTEX, WAIT_MONITOR, WAIT_JAVA_LOCK};
	for (size_t i = 0; i < ELEMENTS(kinds); i++) {
		PLAY(play);
		struct actor *owner = add_queue(&play, kinds[i]);
		burn_cpu(owner);
		/* Each release wakes the first in the queue, and never the one behind it. */
		owner[1].step.runs = 30;
		add_waiter(&play, "second", kinds[i], LOCK_A, owner);
		assert_verdict(&play, "");
	}
}

static void a_waiter_that_only_polls_a_held_lock_is_stalled(void **state)
{
	PLAY(play);
	struct actor *owner = add_queue(&play, WAIT_MONITOR);
	burn_cpu(owner);
	for (; play.looks <= LOOKS; take_look(&play))
		owner[1].now.runs += play.looks % 3 == 0;
	assert_verdict(&play, "stall/spinning owner < waiter");
}

static void a_waiter_that_spins_behind_a_sleeping_owner_is_stalled(void **state)
{
	PLAY(play);
	burn_cpu(add_queue(&play, WAIT_SPIN) + 1);
	assert_verdict(&play, "stall/none owner < waiter");
}

static void one_long_safepoint_is_a_stall_and_many_short_ones_are_not(void **state)
{
	for (uint64_t step = 0; step < 2; step++) {
		PLAY(play);
		struct actor *vm = add_queue(&play, WAIT_SAFEPOINT);
		vm->thread.role = ROLE_VM;
		burn_cpu(vm);
		for (; play.looks <= LOOKS; take_look(&play))
			vm[1].now.lock_epoch = 1 + step * play.looks;
		assert_verdict(&play, step ? "" : "stall/spinning owner < waiter");
	}
}

static void a_wait_must_last_the_whole_window(void **state)
{
	PLAY(play);
	struct actor *owner = add_actor(&play, "owner", "flush"), *late = add_actor(&play, "late", "read");
	take_look(&play);
	wait_for(late, WAIT_MUTEX, LOCK_A, owner);
	add_waiter(&play, "newborn", WAIT_MUTEX, LOCK_B, owner);
	assert_verdict(&play, "");
}

static void a_thread_that_is_held_from_outside_causes_no_stall(void **state)
{
	PLAY(play);
	add_queue(&play, WAIT_MUTEX)->observed.held = true;
	assert_verdict(&play, "");
}

static void a_crash_is_the_cause_whatever_its_handler_waits_for(void **state)
{
	PLAY(play);
	crash_in(&play, add_cycle(&play));
	assert_verdict(&play, "crash a < b");
}

static void threads_that_crash_in_one_place_are_one_finding(void **state)
{
	PLAY(play);
	crash_in(&play, add_actor(&play, "a", "store"));
	crash_in(&play, add_actor(&play, "other", "load"));
	crash_in(&play, add_actor(&play, "b", "store"));
	assert_verdict(&play, "crash a b; crash other");
}

static void the_gravest_finding_comes_first(void **state)
{
	PLAY(play);
	struct actor *slow = add_actor(&play, "slow", "copy");
	slow->step = (struct sample){.runs = 1, .io_bytes = 1};
	add_waiter(&play, "patient", WAIT_MUTEX, 0xd000, slow);
	add_waiter(&play, "stuck", WAIT_RWLOCK, 0xe000, NULL);
	add_waiter(&play, "orphan", WAIT_MUTEX, LOCK_C, NULL)->now.wait.owner_state = OWNER_ENDED;
	add_cycle(&play);
	crash_in(&play, add_actor(&play, "victim", "store"));
	assert_verdict(
		&play,
		"crash victim; deadlock a b; abandoned orphan; stall/none stuck; stall/working slow < patient");
}

static void a_rule_silences_a_stall_at_either_end(void **state)
{
	const struct rule rules[] = {{RULE_IGNORE_THREAD, "wait*"},
	                             {RULE_IGNORE_THREAD, "owner"},
	                             {RULE_IGNORE_FRAME, "fl?sh"},
	                             {RULE_IGNORE_FRAME, "waiter"},
	                             {RULE_IGNORE_THREAD, "flush"}};
	for (size_t i = 0; i < ELEMENTS(rules); i++) {
		PLAY(play);
		add_queue(&play, WAIT_MUTEX);
		VECTOR_ADD(&play.rules, rules[i]);
		assert_verdict(&play, i < 4 ? "" : "stall/none owner < waiter");
	}
}

static void no_rule_silences_a_grave_finding(void **state)
{
	PLAY(play);
	VECTOR_ADD(&play.rules, (struct rule){RULE_IGNORE_THREAD, "*"});
	add_cycle(&play);
	add_waiter(&play, "orphan", WAIT_MUTEX, LOCK_C, NULL)->now.wait.owner_state = OWNER_ENDED;
	crash_in(&play, add_actor(&play, "victim", "store"));
	assert_verdict(&play, "crash victim; deadlock a b; abandoned orphan");
}

static void a_rule_opts_an_idle_wait_in(void **state)
{
	PLAY(play);
	VECTOR_ADD(&play.rules, (struct rule){RULE_WATCH_FRAME, "*.FutureTask.get"});
	add_caller(&play, add_waiter(&play, "getter", WAIT_PARK, LOCK_A, NULL), NULL,
	           "java.util.concurrent.FutureTask.get");
	add_waiter(&play, "pool", WAIT_PARK, LOCK_B, NULL);
	assert_verdict(&play, "stall/none getter");
}

static void the_rule_that_a_stall_suggests_silences_it(void **state)
{
	for (int spins = 0; spins < 2; spins++) {
		PLAY(first);
		PLAY(again);
		for (int i = 0; i < 2; i++) {
			struct actor *owner = add_queue(i ? &again : &first, WAIT_MUTEX);
			owner->thread.name = i ? " pool-17\n" : " pool-3\n";
			owner->step.runs = spins;
		}
		assert_int_equal(run_window(&first), 1);
		const char *line = first.report->findings.items[0].ignore_rule;
		const char *frame = starts_with(line, "IgnoreFrame="),
			   *thread = starts_with(line, "IgnoreThread=");
		assert_non_null(frame ?: thread);
		VECTOR_ADD(&again.rules,
		           (struct rule){frame ? RULE_IGNORE_FRAME : RULE_IGNORE_THREAD, frame ?: thread});
		assert_verdict(&again, "");
	}
}

static void a_watcher_needs_a_waiter_as_old_as_its_threshold(void **state)
{
	for (uint64_t age = 29 * SEC - 1; age < 40 * SEC; age += 10 * SEC) {
		PLAY(play);
		play.analysis.threshold_us = 30 * SEC;
		struct actor *owner = add_queue(&play, WAIT_MUTEX);
		set_age(owner, HOUR, HOUR);
		set_age(owner + 1, age, age);
		add_waiter(&play, "newcomer", WAIT_MUTEX, LOCK_A, owner);
		assert_verdict(&play, age < 30 * SEC ? "" : "stall/none owner < waiter newcomer");
		/* The watcher is told to come back for those that are too young. */
		_cleanup_(tid_set_done) struct tid_set undecided = focus_on_undecided(&play.analysis);
		assert_int_equal(tid_set_has(&undecided, owner[1].thread.tid), age < 30 * SEC);
		FOREACH (finding, play.report->findings)
			assert_in_range(finding->duration_us, age, age + WINDOW);
	}
}

static void a_waiter_that_had_turns_between_a_watchers_samples_is_young(void **state)
{
	PLAY(play);
	play.analysis.threshold_us = 30 * SEC;
	struct actor *owner = add_queue(&play, WAIT_MUTEX);
	set_age(owner, 2 * SEC, 2 * SEC);
	set_age(owner + 1, HOUR, 2 * SEC);
	assert_verdict(&play, "");
}

static void a_deadlock_is_as_old_as_its_youngest_wait(void **state)
{
	PLAY(play);
	play.analysis.threshold_us = 30 * SEC;
	struct actor *a = add_cycle(&play);
	set_age(a, HOUR, HOUR);
	set_age(a + 1, MINUTE, MINUTE);
	assert_verdict(&play, "deadlock a b");
	assert_in_range(play.report->findings.items[0].duration_us, MINUTE, MINUTE + WINDOW);
}

static void an_owner_that_worked_just_before_the_window_is_working(void **state)
{
	PLAY(play);
	play.analysis.threshold_us = 30 * SEC;
	struct actor *owner = add_queue(&play, WAIT_MUTEX);
	set_age(owner, 2 * SEC, 2 * SEC);
	set_age(owner + 1, MINUTE, MINUTE);
	assert_verdict(&play, "stall/working owner < waiter");
}

static const char *fingerprint(struct play *play)
{
	assert_int_equal(run_window(play), 1);
	return play->report->findings.items[0].fingerprint;
}

static void a_fingerprint_names_the_bug_and_not_the_process(void **state)
{
	PLAY(here);
	struct actor *a = add_cycle(&here);
	add_caller(&here, a, NULL, "com.acme.Server$$Lambda$14/0x0000000800c03000.run");

	/* Other tids, names, addresses, paths and bystanders, and the cycle's threads the other way round. */
	PLAY(there);
	add_waiter(&there, "idle", WAIT_PARK, LOCK_C, NULL);
	struct actor *b = add_actor(&there, "pool-2", "b");
	a = add_actor(&there, "pool-1", "query");
	a->thread.frames.count = 0;
	add_caller(&there, a, "/lib64/libpthread.so.0", "__lll_lock_wait");
	add_caller(&there, a, "/tmp/libengine123.so", "known_only_with_debug_information")->inlined = true;
	add_caller(&there, a, "/tmp/libengine123.so", "query");
	add_caller(&there, a, NULL, "java.lang.Thread.run");
	wait_for(a, WAIT_MUTEX, 0x1000, b);
	wait_for(b, WAIT_MONITOR, 0x2000, a);
	add_waiter(&there, "bystander", WAIT_MUTEX, 0x1000, b);

	PLAY(another_bug);
	add_caller(&another_bug, add_cycle(&another_bug), NULL, "com.acme.Backup.run");

	const char *first = fingerprint(&here);
	assert_string_equal(fingerprint(&there), first);
	assert_string_not_equal(fingerprint(&another_bug), first);
}

static void a_stall_keeps_its_fingerprint_while_its_owner_moves(void **state)
{
	PLAY(now);
	PLAY(later);
	burn_cpu(add_queue(&now, WAIT_MUTEX));
	struct actor *owner = add_queue(&later, WAIT_MUTEX);
	owner->step = (struct sample){.runs = 1, .place.here = 1};
	add_caller(&later, owner, "/app/libengine.so", "compact");
	assert_string_equal(fingerprint(&now), fingerprint(&later));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_deadlock_is_one_finding_with_all_who_queue_behind_it),
		cmocka_unit_test(a_cycle_is_listed_in_the_order_of_its_waits),
		cmocka_unit_test(a_single_look_finds_a_deadlock_and_no_stall),
		cmocka_unit_test(a_cycle_with_a_timed_wait_is_only_a_stall),
		cmocka_unit_test(a_cycle_that_backs_off_and_tries_again_is_nothing),
		cmocka_unit_test(a_cycle_needs_a_second_read_of_all_its_waits_at_once),
		cmocka_unit_test(a_cycle_seen_only_in_the_last_look_is_nothing),
		cmocka_unit_test(an_abandoned_lock_names_all_its_waiters),
		cmocka_unit_test(a_join_on_a_thread_that_just_ended_is_not_abandoned),
		cmocka_unit_test(a_wait_for_anything_with_an_owner_stalls),
		cmocka_unit_test(progress_tells_slow_from_stuck),
		cmocka_unit_test(a_loop_around_one_call_is_one_place),
		cmocka_unit_test(with_no_owner_in_sight_the_chain_ends_at_the_waiters),
		cmocka_unit_test(an_ownerless_wait_stalls_only_untimed_in_code_that_java_called),
		cmocka_unit_test(uninterruptible_sleep_stalls_unless_it_keeps_ending),
		cmocka_unit_test(an_exit_that_drags_on_is_blamed_on_whom_it_waits_for),
		cmocka_unit_test(an_exit_that_began_within_the_window_is_nothing),
		cmocka_unit_test(idle_and_busy_threads_are_nothing),
		cmocka_unit_test(a_lock_that_changes_hands_is_contention),
		cmocka_unit_test(an_unfair_lock_that_goes_back_to_one_owner_is_contention),
		cmocka_unit_test(a_waiter_that_only_polls_a_held_lock_is_stalled),
		cmocka_unit_test(a_waiter_that_spins_behind_a_sleeping_owner_is_stalled),
		cmocka_unit_test(one_long_safepoint_is_a_stall_and_many_short_ones_are_not),
		cmocka_unit_test(a_wait_must_last_the_whole_window),
		cmocka_unit_test(a_thread_that_is_held_from_outside_causes_no_stall),
		cmocka_unit_test(a_crash_is_the_cause_whatever_its_handler_waits_for),
		cmocka_unit_test(threads_that_crash_in_one_place_are_one_finding),
		cmocka_unit_test(the_gravest_finding_comes_first),
		cmocka_unit_test(a_rule_silences_a_stall_at_either_end),
		cmocka_unit_test(no_rule_silences_a_grave_finding),
		cmocka_unit_test(a_rule_opts_an_idle_wait_in),
		cmocka_unit_test(the_rule_that_a_stall_suggests_silences_it),
		cmocka_unit_test(a_watcher_needs_a_waiter_as_old_as_its_threshold),
		cmocka_unit_test(a_waiter_that_had_turns_between_a_watchers_samples_is_young),
		cmocka_unit_test(a_deadlock_is_as_old_as_its_youngest_wait),
		cmocka_unit_test(an_owner_that_worked_just_before_the_window_is_working),
		cmocka_unit_test(a_fingerprint_names_the_bug_and_not_the_process),
		cmocka_unit_test(a_stall_keeps_its_fingerprint_while_its_owner_moves),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
