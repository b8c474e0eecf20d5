#include "scene.h"

#include <fcntl.h>
#include <malloc.h>

NATIVE(first)
{
	static char filler[64 << 10];
	int ends[2];
	if (pipe(ends) < 0 || fcntl(ends[1], F_SETPIPE_SZ, getpagesize()) < 0 ||
	    write(ends[1], filler, getpagesize()) < 0)
		return;
	dup2(ends[1], STDERR_FILENO);
	meet();
	malloc_stats();
}

NATIVE(second)
{
	meet();
	usleep(300000);
	malloc_trim(0); // @trim
}
