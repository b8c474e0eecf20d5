#include "interrupted-lock.h"

NATIVE(handling)
{
	static char stack[65536];
	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
	wait_for_lock_and_write_in_handler(SA_ONSTACK);
}
