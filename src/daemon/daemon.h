/* The watchdog: an event loop that finds JVMs, samples them, and hands all else to children.
 *
 * The files beside this one drive the stages, which lie in a folder each. A stage tells its outcome only to
 * its caller, so the way of a hang can be read in watching.c and reporting.c, and that of a crash in
 * crashes.c. */
#pragma once

#include "daemon/common/options.h"

/* Runs until SIGTERM or SIGINT. Logs its own errors, and returns the exit status. */
int daemon_run(const struct daemon_options *options);
