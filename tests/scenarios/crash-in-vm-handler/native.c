#include "scene.h"

struct operation {
	int references;
};

static NOINLINE void retain(struct operation *operation)
{
	operation->references++; // @fault
}

static struct operation *volatile stale = (struct operation *)0x1d;

NATIVE(getAttr)
{
	retain(stale);
}
