#include "scene.h"

static int *volatile field = (int *)0x18;

static NOINLINE void store(void)
{
	*field = 1; // @fault
}

NATIVE(first)
{
	meet();
	store();
}

NATIVE(second)
{
	meet();
	store();
}
