/* What a report says of a stop. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "inspect/stop.h"

static void a_stopped_thread_counts_once_even_if_it_ends(void **state)
{
	pid_t child = fork();
	assert_true(child >= 0);
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		for (;;)
			pause();
	}
	_cleanup_(report_freep) struct report *report = report_new();
	const struct inspect_options options = {.symbols.no_files = true};
	struct looker looker = {0};
	assert_true(live_open(child, false, &looker.live, &(struct error){0}) >= 0);
	inspection_init(&looker.inspection, &looker.live->target, &options, report);
	struct inspected *thread = inspection_add(&looker.inspection, child, child);
	/* On a busy machine, a stop can time out. */
	for (int stops = 0, tries = 0; stops < 2; tries++) {
		assert_true(tries < 100);
		stops += stop_and_copy(&looker, thread, &(struct copy_hints){0}, &(struct thread_copy){0},
		                       &(struct saved_thread){0}) >= 0;
	}
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	thread->gone = true;
	inspection_tidy(&looker.inspection);

	assert_int_equal(report->capture.threads_stopped, 1);
	inspection_done(&looker.inspection);
	live_closep(&looker.live);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(a_stopped_thread_counts_once_even_if_it_ends)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
