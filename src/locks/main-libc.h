#pragma once

#include "native/modules.h"

/* The main C library; NULL if it is linked in. It searches the mappings, of which each thread adds some. */
struct module *libc_find(struct modules *modules);
