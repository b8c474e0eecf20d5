#include "scene.h"

#include <signal.h>

static int *volatile field = (int *)0x18;
static volatile int debugger_attached;

static void on_fault(int signal, siginfo_t *info, void *context)
{
	while (!debugger_attached)
		usleep(10000);
}

NATIVE(first)
{
	sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
	*field = 1; // @fault
}
