/* A stop of a thread that is blocked in a real call. jhang stops none on purpose, but can lose the race. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <signal.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "arch/syscalls.h"
#include "base/timespan.h"
#include "capture/tracer.h"
#include "proc/task.h"

enum outcome {
	GOT_THE_BYTE,
	INTERRUPTED,
	OTHER_RESULT,
};

static enum outcome outcome_of(long result)
{
	if (result == 1)
		return GOT_THE_BYTE;
	return result < 0 && errno == EINTR ? INTERRUPTED : OTHER_RESULT;
}

#ifdef __aarch64__
/* As in glibc up to 2.40, the first argument is still in another register after the call. From 2.41 it is
 * not. */
static long make_call(long number, long first, const void *second, long third, long fourth)
{
	register long x0 __asm__("x0"), x2 __asm__("x2") = third, x3 __asm__("x3") = fourth,
					   x8 __asm__("x8") = number;
	register const void *x1 __asm__("x1") = second;
	__asm__ volatile("mov x0, %1; mov x4, 0; mov x5, 0; svc 0"
	                 : "=&r"(x0)
	                 : "r"(first), "r"(x1), "r"(x2), "r"(x3), "r"(x8)
	                 : "x4", "x5", "memory");
	long result = x0;
	errno = (int)-result;
	return result;
}
#else
#define make_call(...) syscall(__VA_ARGS__, 0L, 0L)
#endif

static enum outcome wait_in_epoll(int fd)
{
	struct epoll_event event = {.events = EPOLLIN};
	int epoll = epoll_create1(0);
	epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event);
	return outcome_of(make_call(SYS_epoll_pwait, epoll, &event, 1, -1));
}

/* The signal can arrive only inside the call, so the program would sleep on if it missed the EINTR. */
static enum outcome wait_for_signal(int fd)
{
	sigset_t only_outside, none;
	sigemptyset(&none);
	sigfillset(&only_outside);
	sigprocmask(SIG_BLOCK, &only_outside, NULL);
	return outcome_of(epoll_pwait(epoll_create1(0), &(struct epoll_event){0}, 1, 60000, &none));
}

static enum outcome wait_in_timed_receive(int fd)
{
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 3600}, sizeof(struct timeval));
	return outcome_of(make_call(SYS_recvfrom, fd, &(char){0}, 1, 0));
}

static void await_blocked_call(pid_t child)
{
	_cleanup_(closep) int proc_fd = proc_open(child);
	struct task_syscall call;
	do {
		sleep_us(MSEC);
		assert_int_equal(task_read_syscall(proc_fd, child, &call), 0);
	} while (!(syscall_traits(call.number)->stop & STOP_FAILS));
}

static void do_nothing(int signal)
{
}

static void stand_by(const struct registers *registers, void *child)
{
}

static void send_signal(const struct registers *registers, void *child)
{
	kill(*(pid_t *)child, SIGUSR1);
}

static enum outcome stop_during(enum outcome (*wait)(int fd),
                                void (*meanwhile)(const struct registers *, void *))
{
	int ends[2], status;
	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
	pid_t child = fork();
	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		signal(SIGUSR1, do_nothing);
		_exit(wait(ends[0]));
	}

	struct stop_effect effect;
	await_blocked_call(child);
	assert_int_equal(tracer_visit(child, 60 * SEC, meanwhile, &child, &effect), 0);
	if (meanwhile == stand_by)
		assert_int_equal(write(ends[1], "x", 1), 1);
	assert_int_equal(waitpid(child, &status, 0), child);
	close(ends[0]);
	close(ends[1]);
	assert_true(WIFEXITED(status));
	if (meanwhile == stand_by)
		assert_int_equal(effect.failed_call, WEXITSTATUS(status) != GOT_THE_BYTE);
	return WEXITSTATUS(status);
}

static void a_call_that_a_stop_fails_is_made_again(void **state)
{
	assert_int_equal(stop_during(wait_in_epoll, stand_by), GOT_THE_BYTE);
	assert_int_equal(stop_during(wait_in_timed_receive, stand_by), GOT_THE_BYTE);
}

static void a_signal_during_the_stop_still_ends_a_call_that_awaits_it(void **state)
{
	assert_int_equal(stop_during(wait_for_signal, send_signal), INTERRUPTED);
}

#ifdef __aarch64__
/* This wrapper moves each argument down by one register, and so keeps no copy of the first. */
static enum outcome wait_through_generic_wrapper(int fd)
{
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 3600}, sizeof(struct timeval));
	return outcome_of(syscall(SYS_recvfrom, fd, &(char){0}, 1L, 0L, 0L, 0L));
}

static void a_call_whose_argument_is_lost_is_not_made_with_another(void **state)
{
	assert_int_equal(stop_during(wait_through_generic_wrapper, stand_by), INTERRUPTED);
}
#endif

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_call_that_a_stop_fails_is_made_again),
		cmocka_unit_test(a_signal_during_the_stop_still_ends_a_call_that_awaits_it),
#ifdef __aarch64__
		cmocka_unit_test(a_call_whose_argument_is_lost_is_not_made_with_another),
#endif
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
