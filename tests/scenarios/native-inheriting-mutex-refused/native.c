#include "scene.h"

#include <linux/futex.h>
#include <sys/mman.h>

static pthread_mutex_t *cart, *stock;

static pthread_mutex_t *new_mutex(void)
{
	pthread_mutex_t *mutex = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pthread_mutexattr_t kind;
	pthread_mutexattr_init(&kind);
	pthread_mutexattr_setprotocol(&kind, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(mutex, &kind);
	return mutex;
}

static void *take_cart_then_stock(void *unused)
{
	pthread_mutex_lock(cart);
	meet();
	pthread_mutex_lock(stock);
	return NULL;
}

/* Its stack points to the mutex that it holds, and not to the one that the kernel refuses it. */
static void *take_stock_then_cart(void *unused)
{
	pthread_mutex_t *volatile held = stock;
	pthread_mutex_lock(held);
	meet();
	while (!(__atomic_load_n(&held->__data.__lock, __ATOMIC_SEQ_CST) & FUTEX_WAITERS))
		usleep(1000);
	usleep(50000);
	pthread_mutex_lock(cart);
	pthread_mutex_unlock(held);
	return NULL;
}

NATIVE(open)
{
	cart = new_mutex();
	stock = new_mutex();
	start_thread("queued", take_cart_then_stock, NULL);
	start_thread("refused", take_stock_then_cart, NULL);
}
