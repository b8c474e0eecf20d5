#include "scene.h"

#include <setjmp.h>
#include <signal.h>

static int *volatile field = (int *)0x18;
static sigjmp_buf retry;
static struct sigaction jvm_handler;

static void back_off(int signal, siginfo_t *info, void *context)
{
	if (info->si_addr != field) {
		jvm_handler.sa_sigaction(signal, info, context);
		return;
	}
	usleep(10000);
	siglongjmp(retry, 1);
}

NATIVE(first)
{
	sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = back_off, .sa_flags = SA_SIGINFO},
	          &jvm_handler);
	volatile unsigned tries = 0;
	if (sigsetjmp(retry, 1))
		tries++;
	*field = 1;
}
