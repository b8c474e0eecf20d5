#include "scene.h"

#include <stdlib.h>

static volatile size_t length = 8;

NATIVE(first)
{
	volatile char *buffer = malloc(length);
	buffer[length] = 0; // @overflow
}
