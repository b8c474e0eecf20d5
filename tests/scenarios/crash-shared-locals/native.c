#include "scene.h"

#include <signal.h>

static int *volatile field = (int *)0x18;
static volatile unsigned *volatile shared_count;

static void on_fault(int signal, siginfo_t *info, void *context)
{
	rest();
}

NATIVE(first)
{
	volatile unsigned count = 0;
	shared_count = &count;
	meet();
	sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
	*field = 1; // @fault
	rest();
}

NATIVE(second)
{
	meet();
	for (;; usleep(10000))
		++*shared_count;
}
