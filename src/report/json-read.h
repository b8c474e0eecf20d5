#pragma once

#include "base/log.h"
#include "model/report.h"

/* Reads the one JSON report at the start of the text, and says how many bytes it took. ret_used may be NULL.
 * One that is cut short gives what is there, and a warning. */
int report_from_json(const char *text, size_t size, struct report **ret, size_t *ret_used,
                     struct error *error);
