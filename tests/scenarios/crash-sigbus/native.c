#include "stuck-handler.h"

#include <sys/mman.h>

NATIVE(first)
{
	volatile char *empty = mmap(NULL, 4096, PROT_READ, MAP_SHARED, memfd_create("index", 0), 0);
	install_stuck_handler(SIGBUS);
	(void)*empty; // @fault
}
