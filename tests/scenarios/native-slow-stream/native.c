#include "scene.h"

#include <poll.h>
#include <sys/socket.h>

static pthread_mutex_t stream_lock = PTHREAD_MUTEX_INITIALIZER;
static int ends[2];

static void *feed(void *unused)
{
	while (send(ends[1], "x", 1, 0) > 0)
		usleep(50000);
	return NULL;
}

NATIVE(first)
{
	socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
	start_thread("feeder", feed, NULL);
	pthread_mutex_lock(&stream_lock);
	meet();
	for (char byte; poll(&(struct pollfd){ends[0], POLLIN}, 1, 30000) > 0;)
		recv(ends[0], &byte, 1, 0);
}

NATIVE(second)
{
	meet();
	pthread_mutex_lock(&stream_lock);
}
