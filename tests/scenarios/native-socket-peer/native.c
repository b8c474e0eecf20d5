#include "scene.h"

#include <arpa/inet.h>
#include <sys/socket.h>

static pthread_mutex_t connection_lock = PTHREAD_MUTEX_INITIALIZER;

static int connect_to_silent_server(void)
{
	struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = inet_addr("127.0.0.1")};
	socklen_t size = sizeof(address);
	int server = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
	if (bind(server, &address, size) < 0 || listen(server, 1) < 0 ||
	    getsockname(server, &address, &size) < 0)
		return -1;
	return connect(client, &address, size) < 0 ? -1 : client;
}

NATIVE(first)
{
	pthread_mutex_lock(&connection_lock);
	meet();
	recv(connect_to_silent_server(), &(char){0}, 1, 0); // @receive
}

NATIVE(second)
{
	meet();
	pthread_mutex_lock(&connection_lock);
}
