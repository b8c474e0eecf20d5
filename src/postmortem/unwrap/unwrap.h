/* Takes text out of what log collectors, web pages and mail put around it. */
#pragma once

#include "base/macros.h"

/* Works in place, in linear time, and returns the new size. The text ends with a NUL and holds no other.
 * Plain text, JSON documents and jhang's own reports stay as they are. */
size_t text_unwrap(char *text, size_t size);
