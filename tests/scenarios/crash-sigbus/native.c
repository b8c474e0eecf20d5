#include "stuck-handler.h"

#include <fcntl.h>
#include <sys/mman.h>

NATIVE(first)
{
	volatile char *empty =
		mmap(NULL, 4096, PROT_READ, MAP_SHARED, open("index", O_RDONLY | O_CREAT, 0600), 0);
	install_stuck_handler(SIGBUS);
	(void)*empty; // @fault
}
