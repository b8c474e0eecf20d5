#include "stuck-handler.h"

NATIVE(install)
{
	install_stuck_handler(SIGSEGV);
}
