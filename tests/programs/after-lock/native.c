#include "interrupted-lock.h"
#include "scene.h"

#include <stdio.h>
#include <sys/syscall.h>

static char payload[1 << 20];

/* Room that is never written, so that whatever earlier calls left there stays. */
#define UNTOUCHED(size)       \
	char untouched[size]; \
	__asm__ volatile("" : : "r"(untouched) : "memory")

static int open_pipe(void)
{
	int ends[2];
	return pipe(ends) == 0 ? ends[1] : -1;
}

static void complain(ssize_t written)
{
	dprintf(STDOUT_FILENO, "HARMED write returned %zd\n", written);
}

static NOINLINE void lock_deep(void)
{
	UNTOUCHED(2048);
	pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pthread_mutex_lock(&lock);
}

static NOINLINE void write_deeper(int fd)
{
	UNTOUCHED(8192);
	complain(write(fd, payload, sizeof payload));
	__asm__ volatile("");
}

static NOINLINE ssize_t lock_and_jump(int fd)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	{
		UNTOUCHED(2048);
		pthread_mutex_lock(&lock);
	}
	return write(fd, payload, sizeof payload);
}

NATIVE(holding)
{
	pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	int fd = open_pipe();
	pthread_mutex_lock(&lock);
	complain(write(fd, payload, sizeof payload));
}

NATIVE(nested)
{
	int fd = open_pipe();
	lock_deep();
	write_deeper(fd);
	rest();
}

NATIVE(jumping)
{
	complain(lock_and_jump(open_pipe()));
	rest();
}

static int later_fd;

NATIVE(lockOnly)
{
	UNTOUCHED(2048);
	pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	later_fd = open_pipe();
	pthread_mutex_lock(&lock);
}

NATIVE(writeOnly)
{
	write_deeper(later_fd);
}

static volatile size_t room = 65536;

NATIVE(allocating)
{
	pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	int fd = open_pipe();
	pthread_mutex_lock(&lock);
	UNTOUCHED(room);
	complain(write(fd, payload, sizeof payload));
}

NATIVE(allocatingOutside)
{
	int fd = open_pipe();
	lock_deep();
	UNTOUCHED(room);
	complain(write(fd, payload, sizeof payload));
}

/* The last argument goes on the stack, below a word of padding. */
static void write_with_seven(int fd, int b, int c, int d, int e, int f, int g)
{
	write_deeper(fd);
}

NATIVE(pushing)
{
	pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	int fd = open_pipe();
	pthread_mutex_lock(&lock);
	__typeof__(write_with_seven) *volatile opaque = write_with_seven;
	opaque(fd, 2, 3, 4, 5, 6, 7);
	rest();
}

static inline __attribute__((always_inline)) ssize_t write_inline(int fd)
{
#ifdef __x86_64__
	ssize_t result = SYS_write;
	__asm__ volatile("syscall"
	                 : "+a"(result)
	                 : "D"(fd), "S"(payload), "d"(sizeof payload)
	                 : "rcx", "r11", "memory");
	return result;
#else
	return write(fd, payload, sizeof payload);
#endif
}

NATIVE(entering)
{
	pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	int fd = open_pipe();
	pthread_mutex_lock(&lock);
	complain(write_inline(fd));
}

static NOINLINE void lock_and_jump_deep(int fd)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pthread_mutex_lock(&lock);
	write_deeper(fd);
}

NATIVE(jumpingDeep)
{
	lock_and_jump_deep(open_pipe());
	rest();
}

static NOINLINE void lock_or_write(int fd)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	UNTOUCHED(2048);
	if (fd < 0)
		pthread_mutex_lock(&lock);
	else
		complain(write_inline(fd));
	__asm__ volatile("");
}

NATIVE(reentered)
{
	int fd = open_pipe();
	volatile int none = -1;
	lock_or_write(none);
	lock_or_write(fd);
	rest();
}

/* As a coroutine library does. */
NATIVE(switching)
{
	static char stack[65536] __attribute__((aligned(16)));
	pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	int fd = open_pipe();
	pthread_mutex_lock(&lock);
#ifdef __x86_64__
	__asm__ volatile("mov %0, %%rsp" : : "r"(stack + sizeof stack) : "memory");
#endif
	write_deeper(fd);
	rest();
}

NATIVE(handling)
{
	wait_for_lock_and_write_in_handler(0);
}
