#include <stdlib.h>
#include <sys/mman.h>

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

NATIVE(abort)
{
	abort();
}

NATIVE(crashUnhandled)
{
	signal(SIGILL, SIG_DFL);
	__builtin_trap();
}

NATIVE(exitNatively)
{
	/* As a shell would give for SIGABRT. */
	exit(128 + SIGABRT);
}

/* Enough to exhaust a guest. Use it nowhere else. */
NATIVE(leak)
{
	for (int i = 0; i < 2048; i++)
		if (mmap(NULL, 1 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) ==
		    MAP_FAILED)
			abort();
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
