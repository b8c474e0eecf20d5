/* Action=: ends a JVM that hangs. */
#pragma once

#include "daemon/target.h"

/* Call with a fresh verdict. Signals the process if a hang whose report is stored calls for it. */
void action_take(struct target *target);
/* Call at every interval. Kills a process that has outlived SIGABRT. */
void action_follow_up(struct target *target);
