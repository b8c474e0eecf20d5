/* When a process is inspected, and whose turn it is when several want to be. */
#pragma once

#include "daemon/watch/watch.h"

/* Call after each pass. Returns whether the process now waits for an inspector. */
bool schedule_consider(struct watch *watch);
void schedule_withdraw(struct watch *watch);

/* Gives the turn to the one that has waited longest. NULL if none waits, or no inspector is free. */
struct watch *schedule_take_next(const struct watch_list *watches);

/* Call one of these when an inspection has ended. */
void schedule_after_success(struct watch *watch, bool found_new_hang);
void schedule_after_failure(struct watch *watch);
