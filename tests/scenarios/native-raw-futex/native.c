#include "scene.h"

#include <linux/futex.h>
#include <sys/syscall.h>

static int finished;

NATIVE(first)
{
	syscall(SYS_futex, &finished, FUTEX_WAIT_PRIVATE, 0, NULL); // @wait
}
