/* The lock inside malloc, which records no owner in any C library. */
#pragma once

#include "locks/futex-wait.h"

/* For a thread that sleeps on one of its C library's own locks. */
futex_decoder allocator_lock;
