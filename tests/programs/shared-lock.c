/* Usage: shared-lock FILE [again]. Locks the process-shared mutex in that file, which it makes if need be. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>

#include "scene.h"

int main(int argc, char **argv)
{
	int fd = open(argv[1], O_RDWR | O_CREAT, 0600);
	int is_new = lseek(fd, 0, SEEK_END) == 0 && ftruncate(fd, sizeof(pthread_mutex_t)) == 0;
	pthread_mutex_t *lock =
		mmap(NULL, sizeof(pthread_mutex_t), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (is_new) {
		pthread_mutexattr_t attributes;
		pthread_mutexattr_init(&attributes);
		pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
		pthread_mutex_init(lock, &attributes);
		pthread_mutex_lock(lock);
	}
	dprintf(STDOUT_FILENO, "READY\n");
	if (!is_new || argc > 2)
		pthread_mutex_lock(lock);
	rest();
}
