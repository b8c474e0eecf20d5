/* Who else maps a process's shared memory. */
#pragma once

#include "proc/maps.h"

/* Whether a process in another pid namespace maps that file too, as far as we may look. A thread id that is
 * stored there may then be from either namespace. */
bool mapping_crosses_namespaces(int proc_fd, pid_t tid, const struct mapping *mapping);

/* False if a process outside our own pid namespace, which we cannot see, could have the memory too. */
bool mapping_has_no_unseen_sharer(const struct mapping *mapping);
