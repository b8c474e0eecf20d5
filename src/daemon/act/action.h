/* Action=: ends a JVM that hangs. */
#pragma once

#include "daemon/watch/watch.h"

/* Call with a fresh digest. Signals the process if a hang whose report is stored calls for it. */
void action_take(struct watch *watch);
/* Call at every interval. Kills a process that has outlived SIGABRT. */
void action_follow_up(struct watch *watch);
