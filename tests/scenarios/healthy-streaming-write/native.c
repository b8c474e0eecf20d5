#include "scene.h"

#include <stdio.h>

static int ends[2];

static void *drain(void *unused)
{
	static char buffer[1 << 16];
	while (read(ends[0], buffer, sizeof buffer) > 0)
		continue;
	return NULL;
}

NATIVE(first)
{
	static char payload[8 << 20];
	if (pipe(ends) < 0)
		return;
	start_thread("drain", drain, NULL);
	ssize_t written;
	while ((written = write(ends[1], payload, sizeof payload)) == sizeof payload)
		continue;
	dprintf(STDOUT_FILENO, "HARMED write returned %zd\n", written);
}
