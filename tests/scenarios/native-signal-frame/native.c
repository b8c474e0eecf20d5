#include "scene.h"

#include <signal.h>

static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;

static void reopen_log(int signal)
{
	pthread_mutex_lock(&log_lock); // @handler
}

static NOINLINE void append(void)
{
	pthread_mutex_lock(&log_lock);
	raise(SIGUSR1); // @struck
}

NATIVE(first)
{
#ifdef ALTERNATE_STACK
	static char stack[1 << 16];
	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof(stack)}, NULL);
#endif
	sigaction(SIGUSR1, &(struct sigaction){.sa_handler = reopen_log, .sa_flags = SA_ONSTACK}, NULL);
	append();
}
