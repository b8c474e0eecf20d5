#include "stuck-handler.h"

#include <assert.h>

__attribute__((constructor)) static void register_descriptors(void)
{
	install_stuck_handler(SIGABRT);
	assert(access("descriptors", R_OK) == 0); // @check
}
