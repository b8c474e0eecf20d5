#pragma once

#include "locks/libc.h"

extern const struct libc glibc;
