#include "stuck-handler.h"

static volatile int total = 7, count;

NATIVE(first)
{
	install_stuck_handler(SIGFPE);
	total /= count; // @fault
}
