#include "scene.h"

#include <signal.h>
#include <sys/time.h>

static struct sigaction jvm_handler;

static void dawdle(int rounds)
{
	for (volatile int i = 0; i < rounds; i++)
		;
}

static void pass_on(int signal, siginfo_t *info, void *context)
{
	dawdle(500000);
	jvm_handler.sa_sigaction(signal, info, context);
}

static void take_sample(int signal, siginfo_t *info, void *context)
{
	dawdle(20000);
}

NATIVE(install)
{
	const int flags = SA_SIGINFO | SA_RESTART;
	sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = pass_on, .sa_flags = flags}, &jvm_handler);
	sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = take_sample, .sa_flags = flags}, NULL);
	setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
}
