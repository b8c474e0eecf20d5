#include "scene.h"

#include <fcntl.h>
#include <sys/file.h>

NATIVE(open)
{
	flock(open("db.lock", O_RDWR), LOCK_EX);
}
