#pragma once

#include "base/arena.h"

/* A long C++ name without its template arguments and, if need be, its parameters. */
const char *shorten_function(struct arena *arena, const char *name);
