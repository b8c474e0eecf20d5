/* When a running thread may be stopped. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "inspect/stop-risk.h"

static bool may_stop_at(struct stop_risk *risk, uint64_t user_ticks, uint64_t kernel_ticks)
{
	stop_risk_note(risk, &(struct thread_copy){.times = {user_ticks, kernel_ticks}});
	return stop_risk_is_low(risk);
}

static void a_thread_must_be_seen_to_compute(void **state)
{
	struct stop_risk risk = {0};
	assert_false(may_stop_at(&risk, 1000, 3));
	assert_false(may_stop_at(&risk, 1001, 3));
	assert_true(may_stop_at(&risk, 1002, 3));
}

static void time_in_the_kernel_starts_the_wait_again(void **state)
{
	struct stop_risk risk = {0};
	assert_false(may_stop_at(&risk, 1000, 3));
	assert_false(may_stop_at(&risk, 1010, 4));
	assert_true(may_stop_at(&risk, 1012, 4));
}

static void a_thread_that_lives_in_the_kernel_must_compute_for_long(void **state)
{
	struct stop_risk risk = {0};
	assert_false(may_stop_at(&risk, 1000, 500));
	assert_false(may_stop_at(&risk, 1010, 500));
	assert_true(may_stop_at(&risk, 1020, 500));
}

static void so_must_one_that_was_seen_in_a_transfer(void **state)
{
	struct stop_risk risk = {0};
	stop_risk_note(&risk, &(struct thread_copy){.times = {1000, 0}, .transfers = true});
	assert_false(may_stop_at(&risk, 1010, 0));
	assert_true(may_stop_at(&risk, 1020, 0));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_thread_must_be_seen_to_compute),
		cmocka_unit_test(time_in_the_kernel_starts_the_wait_again),
		cmocka_unit_test(a_thread_that_lives_in_the_kernel_must_compute_for_long),
		cmocka_unit_test(so_must_one_that_was_seen_in_a_transfer),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
