#include "scene.h"

#include <fcntl.h>
#include <sys/eventfd.h>

#ifndef F_OFD_SETLKW
#define F_OFD_SETLKW 38
#endif
#ifndef COMMAND
#define COMMAND F_SETLKW
#endif

static void lock_database(void)
{
	fcntl(open("db.lock", O_RDWR | O_CREAT, 0600), COMMAND, &(struct flock){.l_type = F_WRLCK});
}

NATIVE(first)
{
	int taken = eventfd(0, 0);
	if (fork() == 0) {
		lock_database();
		eventfd_write(taken, 1);
		rest();
	}
	eventfd_read(taken, &(eventfd_t){0});
	lock_database(); // @lock
}
