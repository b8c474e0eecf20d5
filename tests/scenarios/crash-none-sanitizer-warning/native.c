#include "scene.h"

#include <fcntl.h>
#include <limits.h>

static volatile int total = INT_MAX;

/* Nobody reads the log for now, so the warning has to wait. */
static void fill_stderr(void)
{
	static char page[64 << 10];
	int ends[2];
	if (pipe(ends) < 0 || fcntl(ends[1], F_SETPIPE_SZ, getpagesize()) < 0 ||
	    write(ends[1], page, getpagesize()) < 0)
		return;
	dup2(ends[1], STDERR_FILENO);
}

NATIVE(first)
{
	fill_stderr();
	total = total + 1;
}
