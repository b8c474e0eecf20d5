#pragma once

#include <stdint.h>

/* The first argument of a call whose result has taken its place, if the code keeps no copy of it. */
#define ARGUMENT_LOST UINT64_MAX
