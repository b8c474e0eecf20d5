/* The series of looks that makes one inspection of a live process. */
#pragma once

#include "inspect/look.h"

/* With a history: looks at the nominated threads and their chains, and says whether any is a suspect. */
bool observe_nominated(struct looker *looker);

/* Looks at every thread, follows the suspects through the window, and confirms what looks grave. */
void observe_window(struct looker *looker, uint64_t window_us);
