/* Stops a thread that was judged safe to stop, and has the report own up to it. */
#pragma once

#include "inspect/looker.h"

/* As live_copy_stopped. The report counts the thread even if it then ends, and warns of any harm. */
int stop_and_copy(struct looker *looker, struct inspected *thread, const struct copy_hints *hints,
                  struct thread_copy *copy, struct saved_thread *ret_saved);
