#include "scene.h"

#include <signal.h>

struct operation {
	int references;
};

static NOINLINE void retain(struct operation *operation)
{
	operation->references++; // @fault
}

static struct operation *volatile stale = (struct operation *)0x1d;
static struct sigaction previous;

static void on_fault(int signal, siginfo_t *info, void *context)
{
	while (info->si_addr == stale)
		pause();
	previous.sa_sigaction(signal, info, context);
}

NATIVE(getAttr)
{
	sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_RESTART},
	          &previous);
	retain(stale);
}
