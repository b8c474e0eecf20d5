#include "stuck-handler.h"

static void (*volatile listener)(void);

static NOINLINE void notify(void)
{
	listener(); // @call
}

NATIVE(first)
{
	install_stuck_handler(SIGSEGV);
	notify();
}
