#include "stuck-handler.h"

#include <thread>

NATIVE(first)
{
#ifndef UNHANDLED
	install_stuck_handler(SIGABRT);
#endif
	std::thread never_started;
	never_started.join(); // @throw
}
