/* For LD_PRELOAD: the time of day is fast by as many seconds as the file $FAST_CLOCK has bytes. */
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int clock_gettime(clockid_t clock, struct timespec *time)
{
	int r = (int)syscall(SYS_clock_gettime, clock, time);
	const char *flag = getenv("FAST_CLOCK");
	struct stat status;
	if (clock == CLOCK_REALTIME && flag && stat(flag, &status) == 0)
		time->tv_sec += status.st_size;
	return r;
}
