/* A report that is cut to a size limit keeps the threads of its findings. */
#include "report-fixture.h"

#include "base/map.h"

#define FIRST_TID 100000
#define OWNER 4260
#define DEPTH 60
#define PLUMBING 6

struct crowd {
	size_t threads;
	size_t stacks; /* how many different ones */
	size_t locks;
	size_t difference; /* the index of the one frame in which the stacks differ */
};

static const struct frame *new_frame(struct report *report, size_t depth, size_t line)
{
	struct frame *frame = ARENA_NEW(&report->arena, struct frame);
	*frame = (struct frame){FRAME_JAVA, depth < PLUMBING ? ORIGIN_JDK : ORIGIN_APPLICATION,
	                        arena_printf(&report->arena, "com.acme.shop.Layer%zu.handle", depth),
	                        .file = "Layer.java", .line = (int)line + 1};
	return frame;
}

static struct thread new_waiter(struct report *report, const struct crowd *crowd, size_t number)
{
	struct arena *arena = &report->arena;
	struct wait *wait = ARENA_NEW(arena, struct wait);
	*wait = (struct wait){WAIT_MONITOR, "com.acme.Session",
	                      .address = 0x7f3a00000000 + number % crowd->locks * 16,
	                      .owner_state = OWNER_THREAD, .owner = OWNER};
	struct thread thread = {
		.tid = FIRST_TID + (pid_t)number,
		.name = arena_printf(arena, "http-nio-8080-exec-%zu", number),
		.role = ROLE_JAVA,
		.state = "sleeping",
		.java_state = "BLOCKED (on object monitor)",
		.java_id = 100 + number,
		.priority = 5,
		.daemon = true,
		.wait = wait,
	};
	if (number >= crowd->stacks) {
		thread.frames = report->threads.items[report->threads.count - crowd->stacks].frames;
		return thread;
	}
	thread.frames.items = arena_alloc(arena, DEPTH, sizeof(*thread.frames.items));
	for (size_t i = 0; i < DEPTH; i++)
		thread.frames.items[thread.frames.count++] =
			new_frame(report, i, i == crowd->difference ? number : 0);
	return thread;
}

/* The fixture, with a crowd blocked behind its deadlock. */
static struct report *crowded(struct crowd crowd)
{
	struct report *report = fixture();
	struct tid_list blocked = {arena_alloc(&report->arena, crowd.threads, sizeof(pid_t))};
	report->capture.threads_omitted = 0;
	for (size_t i = 0; i < crowd.threads; i++) {
		struct thread waiter = new_waiter(report, &crowd, i);
		VECTOR_ADD(&report->threads, waiter);
		blocked.items[blocked.count++] = waiter.tid;
	}
	report->findings.items[0].blocked = blocked;
	return report;
}

struct outcome {
	char *json;
	size_t omitted;
	struct report *whole, *back;
	struct map by_tid; /* the threads that were read back */
};

static void outcome_done(struct outcome *outcome)
{
	free(outcome->json);
	report_free(outcome->whole);
	report_free(outcome->back);
	map_done(&outcome->by_tid);
}

static struct outcome cut_and_read(struct report *report)
{
	struct outcome outcome = {.whole = report};
	outcome.json = report_json_within(report, JOURNAL_REPORT_MAX, &outcome.omitted);
	assert_in_range(strlen(outcome.json), 1, JOURNAL_REPORT_MAX);
	outcome.back = parse(outcome.json);
	assert_int_equal(outcome.back->threads.count + outcome.omitted, report->threads.count);
	FOREACH (thread, outcome.back->threads)
		map_put(&outcome.by_tid, thread->tid, thread);
	return outcome;
}

#define CUT(name, report) _cleanup_(outcome_done) struct outcome name = cut_and_read(report)

static const struct thread *kept(const struct outcome *outcome, pid_t tid)
{
	const struct thread *thread = map_get(&outcome->by_tid, tid);
	if (!thread) {
		fail_msg("thread %d was left out", tid);
		abort();
	}
	return thread;
}

/* `count` of the frames of `before`, from `first` on, are all that `after` has. */
static void assert_frames(const struct thread *before, const struct thread *after, size_t first, size_t count)
{
	assert_int_equal(after->frames.count, count);
	for (size_t i = 0; i < count; i++)
		assert_true(frame_equal(before->frames.items[first + i], after->frames.items[i]));
}

static void assert_crowd_is_back(const struct outcome *outcome, size_t first_frame, size_t frames)
{
	FOREACH (before, outcome->whole->threads) {
		if (before->tid < FIRST_TID)
			continue;
		const struct thread *after = kept(outcome, before->tid);
		assert_frames(before, after, first_frame, frames);
		assert_non_null(after->wait);
		assert_int_equal(after->wait->address, before->wait->address);
		assert_int_equal(after->wait->owner, OWNER);
		assert_string_equal(after->state, before->state);
		assert_string_equal(after->java_state, before->java_state);
		assert_true(after->role == ROLE_JAVA && after->daemon && after->priority == 5);
	}
	const struct thread *culprit = report_thread(outcome->whole, OWNER);
	assert_frames(culprit, kept(outcome, OWNER), 0, culprit->frames.count);
}

static size_t count_named(const struct outcome *outcome)
{
	size_t count = 0;
	FOREACH (thread, outcome->whole->threads)
		count += thread->tid >= FIRST_TID && streq(kept(outcome, thread->tid)->name, thread->name);
	return count;
}

static void a_report_that_fits_shares_nothing(void **state)
{
	CUT(outcome, crowded((struct crowd){50, 1, 1}));
	_cleanup_(freep) char *whole = RENDER(outcome.whole, .format = FORMAT_JSON);
	assert_string_equal(outcome.json, whole);
}

static void nothing_is_shared_while_idle_threads_can_go(void **state)
{
	struct report *report = crowded((struct crowd){50, 1, 1});
	multiply(report, 4300, 5000);
	CUT(outcome, report);
	assert_true(outcome.omitted > 0);
	assert_null(strstr(outcome.json, "same_stack_as"));
	assert_crowd_is_back(&outcome, 0, DEPTH);
}

static void sharing_stacks_loses_nothing(void **state)
{
	CUT(outcome, crowded((struct crowd){2000, 3, 2, DEPTH - 1}));
	assert_non_null(strstr(outcome.json, "\"same_stack_as\":100000,"));
	assert_crowd_is_back(&outcome, 0, DEPTH);
	assert_int_equal(count_named(&outcome), 2000);
	assert_int_equal(kept(&outcome, FIRST_TID + 1999)->java_id, 2099);
	assert_has(outcome.back->capture.warnings.items[0], "to fit the journal");
}

static void threads_get_slimmer_before_stacks_get_shorter(void **state)
{
	static const struct crowd crowds[] = {{3500, 2, 3500}, {9000, 2, 3}};
	for (size_t i = 0; i < ELEMENTS(crowds); i++) {
		CUT(outcome, crowded(crowds[i]));
		assert_crowd_is_back(&outcome, 0, DEPTH);
		assert_int_equal(count_named(&outcome), crowds[i].threads);
	}
}

static void names_go_before_threads_do(void **state)
{
	CUT(outcome, crowded((struct crowd){15000, 1, 1}));
	assert_crowd_is_back(&outcome, 0, DEPTH);
	assert_in_range(count_named(&outcome), 1000, 14999);
}

static void a_shorter_stack_starts_at_the_programs_own_code(void **state)
{
	struct report *report = crowded((struct crowd){2000, 2000, 1, PLUMBING + 20});
	struct held_monitor holds[] = {{.frame = PLUMBING + 1}, {.frame = DEPTH - 1}};
	report_thread(report, FIRST_TID + 1999)->holds.items = holds;
	report_thread(report, FIRST_TID + 1999)->holds.count = ELEMENTS(holds);
	CUT(outcome, report);
	assert_crowd_is_back(&outcome, PLUMBING, 8);
	const struct thread *holder = kept(&outcome, FIRST_TID + 1999);
	assert_has(holder->stack_note, "left out");
	assert_int_equal(holder->holds.items[0].frame, 1);
	assert_int_equal(holder->holds.items[1].frame, -1);
}

static void stacks_that_all_differ_go_before_threads_do(void **state)
{
	CUT(outcome, crowded((struct crowd){4000, 4000, 1, PLUMBING}));
	assert_crowd_is_back(&outcome, 0, 0);
	assert_int_equal(count_named(&outcome), 4000);
	assert_has(kept(&outcome, FIRST_TID + 3999)->stack_note, "left out");
}

static void a_cycle_in_one_place_keeps_its_own_frames(void **state)
{
	struct report *report = crowded((struct crowd){25000, 1, 1});
	report->findings.items[0].threads = (struct tid_list){report->findings.items[0].blocked.items, 2};
	CUT(outcome, report);
	assert_non_null(strstr(outcome.json, "{\"tid\":100001,\"name\":\"http-nio-8080-exec-1\",\"role\""));
}

static void a_crowd_beyond_any_cut_is_counted(void **state)
{
	CUT(outcome, crowded((struct crowd){30000, 1, 1}));
	assert_in_range(outcome.back->threads.count, 15000, 29999);
	assert_int_equal(outcome.back->capture.threads_omitted, outcome.omitted);
	assert_int_equal(outcome.back->findings.items[0].blocked.count, 30000);
	assert_int_equal(kept(&outcome, FIRST_TID + 10000)->frames.count, DEPTH);
	assert_has(outcome.back->capture.warnings.items[0], "threads were left out");
}

static void a_list_of_threads_that_overflows_is_cut(void **state)
{
	CUT(outcome, crowded((struct crowd){200000, 1, 1}));
	assert_int_equal(outcome.back->findings.count, outcome.whole->findings.count);
	assert_int_equal(outcome.back->findings.items[0].blocked.count, 16384);
	assert_int_equal(kept(&outcome, FIRST_TID)->frames.count, DEPTH);
	assert_has(outcome.back->capture.warnings.items[0], "183616 more threads than they list");
}

static void findings_that_overflow_leave_room_for_the_gravest(void **state)
{
	struct report *report = fixture();
	const struct finding stall = report->findings.items[2];
	while (report->findings.count < 10000)
		VECTOR_ADD(&report->findings, stall);
	CUT(outcome, report);
	assert_int_equal(outcome.omitted, 0);
	assert_int_equal(outcome.back->findings.items[0].kind, FINDING_DEADLOCK);
	assert_has(outcome.back->capture.warnings.items[0], "of 10000 findings were left out");
}

/* The daemon cuts a report once to hand it over, and again for the journal. */
static void a_cut_report_can_be_cut_again(void **state)
{
	_cleanup_(report_freep) struct report *report = crowded((struct crowd){9000, 2, 3});
	size_t omitted;
	_cleanup_(freep) char *json = report_json_within(report, 4 * MIB, &omitted);
	CUT(outcome, parse(json));
	assert_crowd_is_back(&outcome, 0, DEPTH);
	assert_int_equal(count_named(&outcome), 9000);
	assert_int_equal(outcome.back->capture.warnings.count, report->capture.warnings.count + 1);
}

static void a_reference_that_leads_nowhere_gives_no_stack(void **state)
{
	_cleanup_(report_freep) struct report *report = parse(
		"{\"schema\":1,\"findings\":[],\"threads\":[{\"tid\":1,\"same_stack_as\":9},"
		"{\"tid\":2,\"same_stack_as\":2},{\"tid\":3,\"same_stack_as\":4,\"holds\":[{\"frame\":0}]},"
		"{\"tid\":4,\"same_stack_as\":3}]}");
	assert_int_equal(report->threads.count, 4);
	FOREACH (thread, report->threads) {
		assert_int_equal(thread->frames.count, 0);
		assert_has(thread->stack_note, "shares a stack");
	}
	assert_int_equal(report_thread(report, 3)->holds.items[0].frame, -1);
}

static void a_running_thread_takes_no_wait_from_its_model(void **state)
{
	_cleanup_(report_freep) struct report *report = parse(
		"{\"schema\":1,\"findings\":[],\"threads\":[{\"tid\":1,\"same_stack_as\":2,\"wait\":null},"
		"{\"tid\":2,\"wait\":{\"kind\":\"mutex\"},\"frames\":[{\"function\":\"f\"}]}]}");
	assert_null(report_thread(report, 1)->wait);
	assert_int_equal(report_thread(report, 1)->frames.count, 1);
}

static void pools_that_overflow_give_way_to_the_findings(void **state)
{
	_cleanup_(report_freep) struct report *report = fixture();
	struct pool_figures pools[200];
	for (size_t i = 0; i < ELEMENTS(pools); i++)
		pools[i] = (struct pool_figures){POOL_QUEUE, "queue",
		                                 arena_printf(&report->arena, "%1000zu", i), .size = i};
	report->pools = (typeof(report->pools)){pools, ELEMENTS(pools)};

	for (size_t limit = 100 * KIB; limit <= 1000 * KIB; limit *= 10) {
		size_t omitted;
		_cleanup_(freep) char *json = report_json_within(report, limit, &omitted);
		_cleanup_(report_freep) struct report *back = NULL;
		struct error error;
		assert_int_equal(report_from_json(json, strlen(json), &back, NULL, &error), 0);
		assert_in_range(strlen(json), 1, limit);
		assert_int_equal(back->pools.count, limit == 100 * KIB ? 0 : ELEMENTS(pools));
		assert_int_equal(back->findings.count, report->findings.count);
		assert_int_equal(back->threads.count, report->threads.count);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_report_that_fits_shares_nothing),
		cmocka_unit_test(nothing_is_shared_while_idle_threads_can_go),
		cmocka_unit_test(sharing_stacks_loses_nothing),
		cmocka_unit_test(threads_get_slimmer_before_stacks_get_shorter),
		cmocka_unit_test(names_go_before_threads_do),
		cmocka_unit_test(a_shorter_stack_starts_at_the_programs_own_code),
		cmocka_unit_test(stacks_that_all_differ_go_before_threads_do),
		cmocka_unit_test(a_cycle_in_one_place_keeps_its_own_frames),
		cmocka_unit_test(a_crowd_beyond_any_cut_is_counted),
		cmocka_unit_test(a_list_of_threads_that_overflows_is_cut),
		cmocka_unit_test(findings_that_overflow_leave_room_for_the_gravest),
		cmocka_unit_test(pools_that_overflow_give_way_to_the_findings),
		cmocka_unit_test(a_cut_report_can_be_cut_again),
		cmocka_unit_test(a_reference_that_leads_nowhere_gives_no_stack),
		cmocka_unit_test(a_running_thread_takes_no_wait_from_its_model),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
