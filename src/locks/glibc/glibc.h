#pragma once

#include "locks/libc.h"

extern const struct libc glibc;

/* In a program that has glibc linked in, nothing but the layout shows a mutex. So its owner must be a thread
 * of the process. */
futex_decoder glibc_linked_in_mutex;
