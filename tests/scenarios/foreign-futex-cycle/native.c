#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>

#include "scene.h"

enum {
	FREE,
	HELD,
	CONTENDED
};

static atomic_int orders, stock;

static void lock(atomic_int *word)
{
	int expected = FREE;
	if (atomic_compare_exchange_strong(word, &expected, HELD))
		return;
	while (atomic_exchange(word, CONTENDED) != FREE)
		syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, CONTENDED, NULL);
}

static void unlock(atomic_int *word)
{
	if (atomic_exchange(word, FREE) == CONTENDED)
		syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1);
}

static void *take_both(atomic_int *outer, atomic_int *inner)
{
	lock(outer);
	meet();
	lock(inner);
	unlock(inner);
	unlock(outer);
	return NULL;
}

static void *left(void *unused)
{
	return take_both(&orders, &stock);
}

static void *right(void *unused)
{
	return take_both(&stock, &orders);
}

NATIVE(first)
{
	start_thread("left", left, NULL);
	start_thread("right", right, NULL);
}
