#include <stdlib.h>

#include "stuck-handler.h"

static pthread_mutex_t engine_lock = PTHREAD_MUTEX_INITIALIZER;

NATIVE(lockEngine)
{
	pthread_mutex_lock(&engine_lock);
}

NATIVE(unlockEngine)
{
	pthread_mutex_unlock(&engine_lock);
}

NATIVE(crash)
{
	static int *volatile nowhere;
	*nowhere = 1; // NOLINT(clang-analyzer-core.NullDereference)
}

NATIVE(crashAndStick)
{
	install_stuck_handler(SIGILL);
	__builtin_trap();
}

NATIVE(enterJail)
{
	if (chroot("jail") < 0)
		abort();
}

NATIVE(exec)
{
	execlp("sleep", "sleep", "600", NULL);
}

NATIVE(compute)
{
	for (volatile unsigned sum = 0;;)
		sum++;
}
