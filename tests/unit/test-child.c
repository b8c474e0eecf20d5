/* Asking a child for an answer. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <signal.h>
#include <sys/mman.h>

#include "base/child.h"
#include "base/timespan.h"

/* Then takes the signal that `context` points to, if that is not 0. */
static int add_42(void *context, void *answer)
{
	*(int *)answer += 42;
	raise(*(int *)context);
	return 3;
}

static void the_answer_outlives_the_child_however_it_ends(void **state)
{
	struct {
		int signal, status;
		uint64_t timeout_us;
	} cases[] = {{0, 3, MINUTE}, {SIGKILL, -ECANCELED, MINUTE}, {SIGSTOP, -ETIMEDOUT, SEC}};
	for (size_t i = 0; i < ELEMENTS(cases); i++) {
		int answer = -1;
		struct child_task task = {add_42, &cases[i].signal, sizeof(answer)};
		assert_int_equal(child_ask(&task, cases[i].timeout_us, &answer), cases[i].status);
		assert_int_equal(answer, 42);
	}
}

static int is_mapped(void *address, void *answer)
{
	return msync(address, 1, MS_ASYNC) == 0;
}

static void a_child_cannot_reach_the_answer_of_another(void **state)
{
	_cleanup_(child_done) struct child first = {0}, second = {0};
	assert_int_equal(child_start(&(struct child_task){add_42, &(int){0}, sizeof(int)}, &first), 0);
	assert_int_equal(child_start(&(struct child_task){is_mapped, first.answer}, &second), 0);
	assert_int_equal(child_wait(&first, MINUTE), 3);
	assert_int_equal(child_wait(&second, MINUTE), false);
	assert_true(is_mapped(first.answer, NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_answer_outlives_the_child_however_it_ends),
		cmocka_unit_test(a_child_cannot_reach_the_answer_of_another),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
