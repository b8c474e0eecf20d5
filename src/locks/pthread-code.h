/* The functions that take and release the locks of POSIX, in any C library. */
#pragma once

#include "paths/lock-code.h"

extern const struct lock_code pthread_mutex_code, pthread_rwlock_code;
