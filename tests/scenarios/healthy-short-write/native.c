#include "scene.h"

#include <stdio.h>

NATIVE(upload)
{
	static char payload[1 << 20];
	int ends[2];
	if (pipe(ends) == 0)
		dprintf(STDOUT_FILENO, "HARMED write returned %zd\n",
		        write(ends[1], payload, sizeof payload));
}
