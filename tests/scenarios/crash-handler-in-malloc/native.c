#include "scene.h"

#include <signal.h>
#include <stdlib.h>

/* Too large for the per-thread cache, which takes no lock. */
enum {
	SIZE = 4000
};

static void *volatile block, *volatile neighbour;

static void on_fault(int signal, siginfo_t *info, void *context)
{
	block = malloc(SIZE); // @again
}

NATIVE(first)
{
	sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
	neighbour = malloc(SIZE);
	block = malloc(SIZE);
	neighbour = malloc(SIZE);
	free(block);
	((void *volatile *)block)[1] = (void *)8;
	block = malloc(2 * SIZE); // @fault
}
