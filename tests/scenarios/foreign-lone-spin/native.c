#include "scene.h"

static int ring_lock;

NATIVE(second)
{
	ring_lock = 1;
	meet();
}

NATIVE(first)
{
	meet();
	while (__atomic_exchange_n(&ring_lock, 1, __ATOMIC_ACQUIRE))
		while (__atomic_load_n(&ring_lock, __ATOMIC_RELAXED))
			continue;
}
