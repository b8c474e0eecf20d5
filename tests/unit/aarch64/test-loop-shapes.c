/* Which machine code is a loop with no exit. */
#include "assembled.h"

#include "arch/arch.h"

#define NO_LOOP (-1)

#define POLL "ldr x8, [x28, #832]; ldr wzr, [x8];"
#define COUNT "ldr x10, [x19, #112]; add x10, x10, #1; str x10, [x19, #112];"

static int work_of(struct assembled code)
{
	struct page page;
	struct closed_loop loop;
	return code_is_closed_loop(page_init(&page, code, 0), CODE, &loop) ? (int)loop.work : NO_LOOP;
}

#define assert_work(body, work) assert_int_equal(work_of(ASSEMBLE("1: " body "; b 1b")), work)

static void a_poll_is_no_exit_and_no_work(void **state)
{
	assert_work("", LOOP_DOES_NOTHING);
	assert_work("yield", LOOP_DOES_NOTHING);
	assert_work(POLL, LOOP_DOES_NOTHING);
}

static void counters_are_told_by_where_they_are_kept(void **state)
{
	assert_work(POLL "add w1, w1, #1", LOOP_CHANGES_REGISTERS);
	assert_work(POLL COUNT, LOOP_CHANGES_ONE_VARIABLE);
	assert_work(POLL COUNT "stp x1, x2, [sp, #16]", LOOP_CHANGES_ONE_VARIABLE);
	assert_work(POLL "fadd d0, d0, d1", LOOP_CHANGES_ONE_VARIABLE);
}

static void whatever_can_leave_the_loop_refutes_it(void **state)
{
	assert_work(POLL "b.ne .+64", NO_LOOP);
	assert_work(POLL "tbz w0, #3, .+64", NO_LOOP);
	assert_work(POLL "bl .+64", NO_LOOP);
	assert_work("svc #0", NO_LOOP);
	assert_work("br x0", NO_LOOP);
	assert_work("brk #1", NO_LOOP);
}

static void so_does_work_that_others_may_read(void **state)
{
	assert_work(POLL COUNT "dmb ish", NO_LOOP);
	assert_work(POLL "stlr x0, [x19]", NO_LOOP);
	assert_work(POLL "ldaddal x0, x1, [x19]", NO_LOOP);
	assert_work(POLL "str w0, [x19, w1, sxtw #2]", NO_LOOP);
	assert_work(POLL "str w0, [x19], #4", NO_LOOP);
	assert_work(POLL "stp x0, x1, [x19]", NO_LOOP);
	assert_work(POLL COUNT "str x10, [x19, #120]", NO_LOOP);
}

static void stops_are_found_on_both_sides_of_a_branch(void **state)
{
	struct page page;
	struct memory *code =
		page_init(&page, ASSEMBLE("cbz x0, 1f; bl .+64; ret; 1: ldr wzr, [x8]; b 1b"), 0);
	uint64_t stops[4];
	assert_int_equal(code_stops_ahead(code, &(struct routine){CODE, CODE + 20}, CODE, stops, 4), 2);
	assert_int_equal(stops[0], CODE + 12);
	assert_int_equal(stops[1], CODE + 8);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_poll_is_no_exit_and_no_work),
		cmocka_unit_test(counters_are_told_by_where_they_are_kept),
		cmocka_unit_test(whatever_can_leave_the_loop_refutes_it),
		cmocka_unit_test(so_does_work_that_others_may_read),
		cmocka_unit_test(stops_are_found_on_both_sides_of_a_branch),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
