#include <unistd.h>

int linger(void)
{
	return usleep(1000);
}
