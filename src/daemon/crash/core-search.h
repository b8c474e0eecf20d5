/* Looks for the core of a process that has ended. It waits and can block: call it in a child. */
#pragma once

#include "analysis/death.h"
#include "daemon/watch/crash-site.h"
#include "daemon/watch/ending.h"

/* systemd-coredump compresses the core after the process is gone, and only then logs it. */
#define CORE_PATIENCE_US (30 * SEC)

/* `no_files` keeps out of the process's folders. */
struct core_trace core_search(const struct subject *subject, const struct crash_site *site,
                              const struct ending *ending, bool no_files, struct arena *arena);
