#include "scene.h"

static long counter, head = 7, tail = 7;

NATIVE(first)
{
	for (long seen = 0;; seen++)
		__sync_bool_compare_and_swap(&counter, seen, seen + 1);
}

NATIVE(second)
{
	for (;;) {
		long next = __atomic_load_n(&head, __ATOMIC_ACQUIRE);
		if (next != __atomic_load_n(&tail, __ATOMIC_ACQUIRE))
			__sync_bool_compare_and_swap(&head, next, next + 1);
	}
}
