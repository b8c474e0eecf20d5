#include <linux/futex.h>
#include <sys/syscall.h>

#include "scene.h"

enum {
	IDLE,
	RUNNING,
	PAUSED,
};
static int state = PAUSED;

static void *work(void *unused)
{
	while (__atomic_load_n(&state, __ATOMIC_ACQUIRE) == PAUSED)
		syscall(SYS_futex, &state, FUTEX_WAIT_PRIVATE, PAUSED, NULL);
	return NULL;
}

NATIVE(first)
{
	pthread_join(start_thread("worker", work, NULL), NULL);
	__atomic_store_n(&state, IDLE, __ATOMIC_SEQ_CST);
}
