#include "scene.h"

#include <stdio.h>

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
