#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/timespan.h"
#include "daemon/watch/lifetime.h"

#define BOOTED_AT (1000 * DAY)
#define STARTED (10 * SEC)

static struct moment at(uint64_t since_boot, int64_t clock_error)
{
	return (struct moment){since_boot, BOOTED_AT + since_boot + clock_error};
}

static bool includes(const struct lifetime *lifetime, uint64_t since_boot, int64_t clock_error)
{
	return lifetime_includes(lifetime, at(since_boot, clock_error).since_epoch);
}

static void files_from_both_sides_of_a_step_count_and_older_ones_do_not(void **state)
{
	const int64_t steps[] = {-(int64_t)HOUR, -5 * (int64_t)SEC, 0, HOUR};
	for (size_t i = 0; i < ELEMENTS(steps); i++) {
		struct lifetime lifetime = lifetime_start(STARTED, at(12 * SEC, 0));
		for (uint64_t now = 15 * SEC; now <= 60 * SEC; now += 5 * SEC)
			lifetime_extend(&lifetime, at(now, now > 32 * SEC ? steps[i] : 0));
		assert_true(includes(&lifetime, 31 * SEC, 0));
		assert_true(includes(&lifetime, 33 * SEC, steps[i]));
		assert_true(includes(&lifetime, 59 * SEC, steps[i]));
		assert_false(includes(&lifetime, STARTED - SEC, 0));
	}
}

static void a_file_counts_though_the_clock_is_stepped_again_after_it(void **state)
{
	struct lifetime lifetime = lifetime_start(STARTED, at(12 * SEC, HOUR));
	lifetime_extend(&lifetime, at(20 * SEC, 0));
	lifetime_extend(&lifetime, at(30 * SEC, HOUR));
	assert_true(includes(&lifetime, 25 * SEC, 0));
	assert_false(includes(&lifetime, 35 * SEC, 0));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(files_from_both_sides_of_a_step_count_and_older_ones_do_not),
		cmocka_unit_test(a_file_counts_though_the_clock_is_stepped_again_after_it),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
