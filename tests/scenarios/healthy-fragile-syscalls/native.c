#include "scene.h"

#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/socket.h>

static void harmed(const char *call)
{
	dprintf(STDOUT_FILENO, "HARMED %s: %m\n", call);
}

NATIVE(epoll)
{
	struct epoll_event event;
	epoll_wait(epoll_create1(0), &event, 1, -1);
	harmed("epoll_wait");
}

NATIVE(receive)
{
	int ends[2];
	char byte;
	socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
	setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 3600},
	           sizeof(struct timeval));
	recv(ends[0], &byte, 1, 0);
	harmed("recv");
}

static void *wait_for_signal(void *unused)
{
	sigset_t wanted;
	sigemptyset(&wanted);
	sigaddset(&wanted, SIGRTMIN + 5);
	pthread_sigmask(SIG_BLOCK, &wanted, NULL);
	sigwaitinfo(&wanted, NULL);
	harmed("sigwaitinfo");
	return unused;
}

NATIVE(startSignalWaiter)
{
	start_thread("signal-waiter", wait_for_signal, NULL);
}
