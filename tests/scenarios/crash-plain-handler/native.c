#include "scene.h"

#include <signal.h>

static int *volatile field = (int *)0x18;

static void on_fault(int signal)
{
	rest();
}

NATIVE(first)
{
	signal(SIGSEGV, on_fault);
	*field = 1; // @fault
}
