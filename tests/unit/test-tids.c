/* An owner that the snapshot lacks has ended only if the process can have no such thread. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/wait.h>

#include <cmocka.h>

#include "base/missing.h"
#include "locks/owner-tid.h"

/* In this very process, with a snapshot that lists no thread. */
static enum owner_state state_of_owner(pid_t owner, pid_t waiter)
{
	static uint32_t word;
	struct target target = {.pid = getpid(), .proc_fd = proc_open(getpid())};
	maps_read(target.proc_fd, target.pid, &target.maps);
	struct snapshot snapshot = {.target = &target};
	_cleanup_(wait_context_done) struct wait_context context = {&snapshot};
	struct snapshot_thread thread = {.model.tid = waiter};
	struct futex_wait futex = {&context, &thread, &thread.wait, .word = (uintptr_t)&word};
	futex_set_owner(&futex, owner);
	maps_done(&target.maps);
	close(target.proc_fd);
	return thread.wait.owner_state;
}

static void a_thread_that_is_newer_than_the_snapshot_has_not_ended(void **state)
{
	assert_int_equal(state_of_owner(gettid(), 0), OWNER_UNKNOWN);
	assert_int_equal(state_of_owner(getppid(), 0), OWNER_ENDED);
}

/* The owner is the thread that forked. */
static enum owner_state state_in_child(bool first_thread_waits)
{
	pid_t owner = gettid(), child = fork();
	if (child == 0)
		_exit(state_of_owner(owner, first_thread_waits ? getpid() : 0));
	int status;
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(WIFEXITED(status));
	return WEXITSTATUS(status);
}

static void the_thread_that_forked_may_still_hold_its_locks(void **state)
{
	assert_int_equal(state_in_child(false), OWNER_UNKNOWN);
	assert_int_equal(state_in_child(true), OWNER_ENDED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_thread_that_is_newer_than_the_snapshot_has_not_ended),
		cmocka_unit_test(the_thread_that_forked_may_still_hold_its_locks),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
