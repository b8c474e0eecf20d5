#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/text.h"
#include "daemon/watch/hangs.h"
#include "watcher.h"

struct scene {
	struct tracker tracker;
	struct hangs hangs;
	struct settings settings;
	struct hang_news news;
};

static void scene_done(struct scene *scene)
{
	tracker_release(&scene->tracker);
	hangs_done(&scene->hangs);
	hang_news_done(&scene->news);
}

#define SCENE()                                                                         \
	_cleanup_(scene_done) struct scene scene = {tracker_with(5, &timed_wait),       \
	                                            .settings.rate_interval_us = HOUR}; \
	pass(&scene.tracker, THRESHOLD)

struct found {
	enum finding_kind kind;
	const char *fingerprint; /* NULL: nothing was found */
	pid_t cause, blocked;
	enum progress progress;
	enum cause_kind cause_kind;
	bool has_plain_stall;
};

static const struct found nothing = {0},
			  stall = {FINDING_STALL, "aa", 1, 2, PROGRESS_NONE, .has_plain_stall = true};

static void expect_news(struct scene *scene, struct found found, size_t begun, size_t ended)
{
	_cleanup_(freep) struct digest *digest = xcalloc(1, sizeof(*digest));
	struct digest_finding *finding = digest->findings.items;
	digest->findings.count = found.fingerprint != NULL;
	finding->brief = (struct finding_brief){found.kind, found.progress, .report_id = "id"};
	COPY_TEXT(finding->brief.fingerprint, found.fingerprint);
	finding->cause = found.cause_kind;
	finding->has_plain_stall = found.has_plain_stall;
	finding->threads = digest_add_tids(digest, &found.cause, 1);
	finding->blocked = digest_add_tids(digest, &found.blocked, 1);

	tracker_nominate(&scene->tracker);
	hang_news_done(&scene->news);
	scene->news =
		hangs_update(&scene->hangs, &scene->tracker, digest, &scene->settings, scene->tracker.now);
	tracker_judge(&scene->tracker, &(struct tid_list){0});
	assert_int_equal(scene->news.begun.count, begun);
	assert_int_equal(scene->news.ended.count, ended);
}

static void move_and_come_back(struct scene *scene, pid_t tid)
{
	wake(&scene->tracker, tid, 900 * MSEC, &running);
	wake(&scene->tracker, tid, 50, &timed_wait);
}

static void a_hang_is_known_by_its_cause_or_its_fingerprint(void **state)
{
	SCENE();
	expect_news(&scene, stall, 1, 0);
	expect_news(&scene, (struct found){FINDING_STALL, "bb", 1, 3}, 0, 0);
	expect_news(&scene, (struct found){FINDING_STALL, "aa", 4, 3}, 0, 0);
	expect_news(&scene, (struct found){FINDING_STALL, "cc", 5, 2}, 1, 0);
}

static void a_quiet_hang_is_not_inspected_again(void **state)
{
	SCENE();
	expect_news(&scene, stall, 1, 0);
	pass(&scene.tracker, 20 * THRESHOLD);
	assert_false(hangs_need_look(&scene.hangs, &scene.tracker, &scene.settings) ||
	             tracker_has_suspect(&scene.tracker));
}

static void a_hang_ends_when_its_threads_bear_it_out(void **state)
{
	SCENE();
	expect_news(&scene, stall, 1, 0);
	expect_news(&scene, nothing, 0, 0);
	expect_news(&scene, nothing, 0, 0);
	move_and_come_back(&scene, 2);
	assert_true(hangs_need_look(&scene.hangs, &scene.tracker, &scene.settings));
	expect_news(&scene, nothing, 0, 1);

	/* And the place where it hung is not taken for an idle one. */
	expect_news(&scene, nothing, 0, 0);
	pass(&scene.tracker, THRESHOLD);
	assert_true(tracker_has_suspect(&scene.tracker));
}

static void threads_that_only_woke_take_two_misses(void **state)
{
	SCENE();
	expect_news(&scene, stall, 1, 0);
	wake(&scene.tracker, 2, 50, &timed_wait);
	expect_news(&scene, nothing, 0, 0);
	pass(&scene.tracker, THRESHOLD + 1);
	assert_true(hangs_need_look(&scene.hangs, &scene.tracker, &scene.settings));
	expect_news(&scene, nothing, 0, 1);
}

static void a_stall_that_becomes_a_deadlock_has_not_recovered(void **state)
{
	SCENE();
	expect_news(&scene, stall, 1, 0);
	move_and_come_back(&scene, 1);
	pass(&scene.tracker, THRESHOLD);
	expect_news(&scene, (struct found){FINDING_DEADLOCK, "aa", 1, 2}, 1, 0);
	expect_news(&scene, nothing, 0, 0);
	move_and_come_back(&scene, 1);
	expect_news(&scene, nothing, 0, 2);
}

static void a_hang_that_comes_and_goes_is_bounded(void **state)
{
	SCENE();
	scene.settings.rate_burst = 2;
	for (size_t round = 0; round < 10; round++) {
		expect_news(&scene, stall, round < 2, 0);
		move_and_come_back(&scene, 2);
		expect_news(&scene, nothing, 0, round < 2);
		assert_int_equal(scene.news.unreported, round >= 2);
		pass(&scene.tracker, THRESHOLD);
	}
	expect_news(&scene, (struct found){FINDING_DEADLOCK, "dd", 4, 5}, 1, 0);

	expect_news(&scene, stall, 0, 0);
	pass(&scene.tracker, 3600);
	assert_true(hangs_need_look(&scene.hangs, &scene.tracker, &scene.settings));
	expect_news(&scene, stall, 1, 0);
}

static void a_restored_hang_is_no_news(void **state)
{
	SCENE();
	hangs_restore(&scene.hangs, &(struct hang_record){{FINDING_STALL}, .causes = {1}});
	expect_news(&scene, stall, 0, 0);
	move_and_come_back(&scene, 2);
	expect_news(&scene, nothing, 0, 1);
}

static void a_kill_waits_for_the_report_and_spares_work(void **state)
{
	SCENE();
	struct found working = stall;
	working.progress = PROGRESS_WORKING;
	scene.settings.action = ACTION_KILL;
	expect_news(&scene, stall, 1, 0);
	struct hang_record record = scene.news.begun.items[0];

	scene.settings.act_on_stalls = true;
	assert_null(hangs_take_fatal(&scene.hangs, &scene.settings));
	hangs_mark_stored(&scene.hangs, &scene.tracker, &record);
	assert_null(hangs_take_fatal(&scene.hangs, &scene.settings));
	pass(&scene.tracker, 1);
	assert_true(hangs_need_look(&scene.hangs, &scene.tracker, &scene.settings));
	expect_news(&scene, stall, 0, 0);
	scene.settings.act_on_stalls = false;
	assert_null(hangs_take_fatal(&scene.hangs, &scene.settings));
	scene.settings.act_on_stalls = true;

	const struct found looks[] = {working, stall, working, stall};
	for (size_t i = 0; i < ELEMENTS(looks); i++) {
		expect_news(&scene, looks[i], 0, 0);
		assert_null(hangs_take_fatal(&scene.hangs, &scene.settings));
	}
	expect_news(&scene, stall, 0, 0);
	assert_non_null(hangs_take_fatal(&scene.hangs, &scene.settings));
	assert_null(hangs_take_fatal(&scene.hangs, &scene.settings));
}

static void a_starved_stall_is_never_acted_on(void **state)
{
	SCENE();
	struct found starved = stall;
	starved.progress = PROGRESS_STARVED;
	scene.settings.action = ACTION_KILL;
	scene.settings.act_on_stalls = true;
	expect_news(&scene, starved, 1, 0);
	struct hang_record record = scene.news.begun.items[0];
	hangs_mark_stored(&scene.hangs, &scene.tracker, &record);
	for (int look = 0; look < 10; look++) {
		pass(&scene.tracker, THRESHOLD);
		expect_news(&scene, starved, 0, 0);
		assert_null(hangs_take_fatal(&scene.hangs, &scene.settings));
	}

	/* Nor by the next daemon, until two looks have found it stuck. */
	hangs_done(&scene.hangs);
	hangs_restore(&scene.hangs, &record);
	expect_news(&scene, stall, 0, 0);
	assert_null(hangs_take_fatal(&scene.hangs, &scene.settings));
	expect_news(&scene, stall, 0, 0);
	assert_non_null(hangs_take_fatal(&scene.hangs, &scene.settings));
}

/* One long turn on a CPU makes a starved thread seem to spin for a window. */
static void nor_one_that_seems_to_spin_in_every_other_look(void **state)
{
	SCENE();
	struct found starved = stall, spinning = stall;
	starved.progress = PROGRESS_STARVED;
	spinning.progress = PROGRESS_SPINNING;
	scene.settings.action = ACTION_KILL;
	scene.settings.act_on_stalls = true;
	expect_news(&scene, spinning, 1, 0);
	hangs_mark_stored(&scene.hangs, &scene.tracker, &scene.news.begun.items[0]);
	for (int look = 0; look < 10; look++) {
		assert_null(hangs_take_fatal(&scene.hangs, &scene.settings));
		pass(&scene.tracker, THRESHOLD);
		expect_news(&scene, look % 2 ? spinning : starved, 0, 0);
	}
	assert_null(hangs_take_fatal(&scene.hangs, &scene.settings));
	expect_news(&scene, spinning, 0, 0);
	assert_non_null(hangs_take_fatal(&scene.hangs, &scene.settings));
}

/* Deadlocks of one thread each, all different. */
static size_t news_of_deadlocks(struct scene *scene, pid_t first, pid_t count)
{
	_cleanup_(report_freep) struct report *report = report_new();
	_cleanup_(freep) struct digest *digest = xcalloc(1, sizeof(*digest));
	for (pid_t tid = first; tid < first + count; tid++) {
		struct finding finding = {FINDING_DEADLOCK,
		                          .threads = {arena_copy(&report->arena, &tid, 1, sizeof(tid)), 1},
		                          .fingerprint = arena_printf(&report->arena, "%d", tid)};
		VECTOR_ADD(&report->findings, finding);
	}
	digest_describe(digest, report);
	pass(&scene->tracker, 1);
	hang_news_done(&scene->news);
	scene->news =
		hangs_update(&scene->hangs, &scene->tracker, digest, &scene->settings, scene->tracker.now);
	return scene->news.begun.count;
}

static void thousands_of_open_hangs_hide_no_new_one(void **state)
{
	SCENE();
	scene.settings.rate_burst = 3;
	assert_int_equal(news_of_deadlocks(&scene, 100, 2000), 2000);
	assert_int_equal(news_of_deadlocks(&scene, 100, 2001), 1);
	assert_int_equal(news_of_deadlocks(&scene, 1100, 1002), 1);
}

static void findings_that_do_not_fit_are_counted(void **state)
{
	_cleanup_(report_freep) struct report *report = report_new();
	_cleanup_(freep) struct digest *digest = xcalloc(1, sizeof(*digest));
	while (report->findings.count < DIGEST_FINDINGS_MAX + 3)
		VECTOR_ADD(&report->findings, (struct finding){FINDING_STALL});
	digest_describe(digest, report);
	assert_int_equal(digest->findings_omitted, 3);
}

static void a_changing_fingerprint_gets_four_bursts_of_reports(void **state)
{
	SCENE();
	scene.settings.rate_burst = 3;
	for (pid_t round = 0; round < 20; round++)
		assert_int_equal(news_of_deadlocks(&scene, 100 + 2 * round, 2), round < 12 ? 2 : 0);
}

static bool is_acted_on(struct found found, bool act_on_stalls, enum cause_kind act_on)
{
	SCENE();
	scene.settings.action = ACTION_KILL;
	scene.settings.act_on_stalls = act_on_stalls;
	scene.settings.act_on = UINT64_C(1) << act_on;
	expect_news(&scene, found, 1, 0);
	hangs_mark_stored(&scene.hangs, &scene.tracker, &scene.news.begun.items[0]);
	pass(&scene.tracker, 1);
	expect_news(&scene, found, 0, 0);
	return hangs_take_fatal(&scene.hangs, &scene.settings);
}

static void a_cause_is_acted_on_only_if_it_is_listed(void **state)
{
	struct found starved = {FINDING_DEADLOCK, "aa", 1, 2, .cause_kind = CAUSE_POOL_STARVED};
	struct found full = {FINDING_STALL, "aa", 1, 2, PROGRESS_NONE, CAUSE_QUEUE_FULL};
	assert_false(is_acted_on(starved, true, CAUSE_QUEUE_FULL));
	assert_true(is_acted_on(starved, false, CAUSE_POOL_STARVED));
	assert_false(is_acted_on(full, true, CAUSE_POOL_STARVED));
	assert_true(is_acted_on(full, false, CAUSE_QUEUE_FULL));
	full.progress = PROGRESS_STARVED;
	assert_false(is_acted_on(full, true, CAUSE_QUEUE_FULL));
}

static void a_stall_on_a_lock_is_acted_on_whatever_its_cause(void **state)
{
	struct found found = {FINDING_STALL, "aa", 1, 2, PROGRESS_NONE, CAUSE_QUEUE_FULL, true};
	assert_true(is_acted_on(found, true, CAUSE_GC_THRASH));
	assert_false(is_acted_on(found, false, CAUSE_GC_THRASH));
}

static void a_hang_that_shows_now_and_then_outlasts_a_miss(void **state)
{
	SCENE();
	struct found leak = {FINDING_STALL, "aa", 1, 2, PROGRESS_NONE, CAUSE_RESOURCE_EXHAUSTED};
	expect_news(&scene, leak, 1, 0);
	move_and_come_back(&scene, 1);
	expect_news(&scene, nothing, 0, 0);
	expect_news(&scene, leak, 0, 0);
	expect_news(&scene, nothing, 0, 0);
	expect_news(&scene, nothing, 0, 0);
	expect_news(&scene, nothing, 0, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_hang_is_known_by_its_cause_or_its_fingerprint),
		cmocka_unit_test(a_quiet_hang_is_not_inspected_again),
		cmocka_unit_test(a_hang_ends_when_its_threads_bear_it_out),
		cmocka_unit_test(threads_that_only_woke_take_two_misses),
		cmocka_unit_test(a_stall_that_becomes_a_deadlock_has_not_recovered),
		cmocka_unit_test(a_hang_that_comes_and_goes_is_bounded),
		cmocka_unit_test(a_restored_hang_is_no_news),
		cmocka_unit_test(a_kill_waits_for_the_report_and_spares_work),
		cmocka_unit_test(a_starved_stall_is_never_acted_on),
		cmocka_unit_test(nor_one_that_seems_to_spin_in_every_other_look),
		cmocka_unit_test(thousands_of_open_hangs_hide_no_new_one),
		cmocka_unit_test(findings_that_do_not_fit_are_counted),
		cmocka_unit_test(a_changing_fingerprint_gets_four_bursts_of_reports),
		cmocka_unit_test(a_cause_is_acted_on_only_if_it_is_listed),
		cmocka_unit_test(a_stall_on_a_lock_is_acted_on_whatever_its_cause),
		cmocka_unit_test(a_hang_that_shows_now_and_then_outlasts_a_miss),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
