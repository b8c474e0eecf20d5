#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "inspect/inspect.h"

/* How many threads a watcher must ask about again, when the one that it nominated is found running. */
static size_t undecided_after_finding_it_awake(bool sleeps)
{
	pid_t child = fork();
	assert_true(child >= 0);
	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		for (volatile unsigned turns = 0;; turns++)
			continue;
	}
	struct thread_age age = {child, .still_us = MINUTE, .nominated = true, .sleeps = sleeps};
	struct inspect_history history = {.threads = {.items = &age, .count = 1}, .threshold_us = SEC};
	struct inspect_options options = {.method = CAPTURE_SAMPLE_ONLY, .history = &history};
	_cleanup_(report_freep) struct report *report = NULL;
	int r = inspect_process(child, &options, &report, &(struct error){0});
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	free(history.undecided.items);
	assert_int_equal(r, 0);
	return history.undecided.count;
}

static void a_sleeper_that_is_caught_awake_is_not_taken_for_idle(void **state)
{
	assert_int_equal(undecided_after_finding_it_awake(true), 1);
	assert_int_equal(undecided_after_finding_it_awake(false), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sleeper_that_is_caught_awake_is_not_taken_for_idle),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
