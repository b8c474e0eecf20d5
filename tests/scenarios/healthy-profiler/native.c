#include "scene.h"

#include <signal.h>

static void take_sample(int signal, siginfo_t *info, void *context)
{
	usleep(20000);
}

static void *interrupt_often(void *subject)
{
	for (;;) {
		pthread_kill((pthread_t)subject, SIGPROF);
		usleep(21000);
	}
}

NATIVE(first)
{
	sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO}, NULL);
	start_thread("sampler", interrupt_often, (void *)pthread_self());
	rest();
}
