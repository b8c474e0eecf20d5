#pragma once

#include "base/macros.h"

/* JSON that was cut short, up to its last whole object or top-level array, with the brackets that are open
 * there closed. NULL if it has neither, or was not cut. The caller frees it. */
char *json_close_cut_text(const char *text, size_t size);
