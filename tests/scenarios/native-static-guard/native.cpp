#include "scene.h"

struct Registry {
	Registry()
	{
		meet();
		rest();
	}
};

static NOINLINE Registry &registry()
{
	static Registry instance;
	return instance;
}

NATIVE(first)
{
	registry();
}

NATIVE(second)
{
	meet();
	registry(); // @use
}
