#include "stuck-handler.h"

static volatile int bottom = -1;

static NOINLINE int descend(int depth)
{
	volatile char page[1000];
	page[0] = depth;
	return depth == bottom ? 0 : descend(depth + 1) + page[0]; // @recurse
}

NATIVE(first)
{
#ifndef UNHANDLED
	static char spare[1 << 16];
	sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof(spare)}, NULL);
	sigaction(SIGSEGV,
	          &(struct sigaction){.sa_sigaction = on_fatal_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK},
	          NULL);
#endif
	descend(0);
}
