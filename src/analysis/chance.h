/* The parts of names that differ from one run of a program to the next. */
#pragma once

#include "base/macros.h"

/* The length of the UUID, hash, address or long number that starts at this place in a name; else 0. */
size_t chance_token_length(const char *name, const char *at);
