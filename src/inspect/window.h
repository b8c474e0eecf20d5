/* The series of looks that makes one inspection of a live process. */
#pragma once

#include "inspect/look.h"

/* Looks at every thread, follows the suspects through the window, and confirms what looks grave. Returns
 * the window's length, which may have grown to `longest_us`. */
uint64_t window_watch(struct looker *looker, const struct tid_set *first_focus, uint64_t window_us,
                      uint64_t longest_us);
