#include "stuck-handler.h"

#include <thread>

NATIVE(first)
{
	install_stuck_handler(SIGABRT);
	std::thread never_started;
	never_started.join(); // @throw
}
