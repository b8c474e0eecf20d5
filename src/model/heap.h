/* The Java heap and its collector at one instant. */
#pragma once

#include <stdint.h>

struct heap_reading {
	uint64_t used, max; /* bytes; 0 if unknown */
};
