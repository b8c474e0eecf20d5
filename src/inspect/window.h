/* The series of looks that makes one inspection of a live process. */
#pragma once

#include "inspect/look.h"

/* Looks at every thread, follows the suspects through the window, and confirms what looks grave. */
void window_watch(struct looker *looker, const struct tid_set *first_focus, uint64_t window_us);
