#include "scene.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#define COUNTED_SIGNAL (SIGRTMIN + 4)
#define BLOCK_SIZE (256 << 10) /* larger than a pipe, so that a write is part done while it waits */

static const struct timespec millisecond = {.tv_nsec = 1000000};
static _Atomic pthread_t signal_taker;
static int events, sockets[2], pipe_ends[2];

static void check(bool good, const char *call, long result)
{
	if (!good)
		dprintf(STDOUT_FILENO, "HARMED %s returned %ld: %m\n", call, result);
}

/* Real-time signals queue and keep their order, so a lost one leaves a gap. */
static void count_signal(int signal, siginfo_t *info, void *context)
{
	static int last;
	static const char complaint[] = "HARMED a signal was lost or repeated\n";
	if (info->si_value.sival_int != last + 1 &&
	    write(STDOUT_FILENO, complaint, sizeof(complaint) - 1) < 0)
		_exit(1);
	last = info->si_value.sival_int;
}

NATIVE(open)
{
	events = epoll_create1(0);
	check(pipe(pipe_ends) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0, "set-up", -1);
	setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_usec = 1000},
	           sizeof(struct timeval));
	sigaction(COUNTED_SIGNAL, &(struct sigaction){.sa_sigaction = count_signal, .sa_flags = SA_SIGINFO},
	          NULL);
}

/* It never blocks, so that jhang has to take it while it runs. */
NATIVE(takeSignals)
{
	signal_taker = pthread_self();
	for (volatile int i = 0; i < 1000000; i++)
		continue;
}

/* It stays out of the kernel, so that --ptrace will stop it. A register that a stop changed would show. */
NATIVE(compute)
{
	const long count = 1000000;
	long sum = 0;
	for (long i = 1; i <= count; i++) {
		sum += i;
		__asm__ volatile("" : "+r"(sum));
	}
	check(sum == count * (count + 1) / 2, "a sum", sum);
}

NATIVE(sendSignal)
{
	static int sent;
	if (signal_taker &&
	    pthread_sigqueue(signal_taker, COUNTED_SIGNAL, (union sigval){.sival_int = sent + 1}) == 0)
		sent++;
	usleep(200);
}

NATIVE(pollEvents)
{
	int r = epoll_wait(events, &(struct epoll_event){0}, 1, 1);
	check(r == 0, "epoll_wait", r);
}

NATIVE(awaitSignal)
{
	sigset_t never_sent;
	sigemptyset(&never_sent);
	sigaddset(&never_sent, SIGRTMIN + 5);
	int r = sigtimedwait(&never_sent, NULL, &millisecond);
	check(r < 0 && errno == EAGAIN, "sigtimedwait", r);
}

NATIVE(receive)
{
	ssize_t r = recv(sockets[0], &(char){0}, 1, 0);
	check(r < 0 && errno == EAGAIN, "recv", r);
}

NATIVE(nap)
{
	int r = nanosleep(&millisecond, NULL);
	check(r == 0, "nanosleep", r);
}

NATIVE(writeBlock)
{
	static char block[BLOCK_SIZE];
	ssize_t r = write(pipe_ends[1], block, sizeof(block));
	check(r == BLOCK_SIZE, "write", r);
}

NATIVE(readBlock)
{
	static char block[BLOCK_SIZE];
	ssize_t r = read(pipe_ends[0], block, sizeof(block));
	check(r > 0, "read", r);
}

NATIVE(reloadLibrary)
{
	void *library = dlopen("./libplugin.so", RTLD_NOW);
	check(library, "dlopen", 0);
	if (!library)
		return;
	int (*linger)(void) = (int (*)(void))dlsym(library, "linger");
	int r = linger();
	check(r == 0, "usleep", r);
	dlclose(library);
}
