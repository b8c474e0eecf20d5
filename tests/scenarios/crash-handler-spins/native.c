#include "scene.h"

#include <signal.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int *volatile field = (int *)0x18;
static volatile int debugger_attached;

static void on_fault(int signal, siginfo_t *info, void *context)
{
	while (!debugger_attached)
		;
}

NATIVE(first)
{
	pthread_mutex_lock(&lock);
	meet();
	sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
	*field = 1; // @fault
}

NATIVE(second)
{
	meet();
	pthread_mutex_lock(&lock);
}
