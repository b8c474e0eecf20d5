/* Finds JVMs as they start. A pass costs one stat for most processes: a child reads the maps of the few that
 * have enough threads and have changed. */
#pragma once

#include "daemon/manager.h"

/* Makes a target of a process named on the command line, or says why it cannot be watched. It waits. */
int discovery_pin(struct manager *manager, pid_t pid, struct error *error);

void discovery_pass(struct manager *manager);
/* Whoever has that pid next is a stranger. */
void discovery_forget(struct manager *manager, pid_t pid);
