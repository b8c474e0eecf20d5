/* Filling in a wait, for decoders of any kind. */
#pragma once

#include "locks/context.h"

/* NULL makes it unknown. */
void wait_set_owner(struct wait *wait, const struct snapshot_thread *owner);

/* The list, which must last, has at least one. `followed` is among them. */
void wait_set_deduced_owners(struct wait *wait, struct tid_list owners, pid_t followed);

/* The owner is a process, which is looked up for its name. */
void wait_set_process_owner(struct wait_context *context, struct wait *wait, pid_t pid);

/* Names the wait after the variable at its address, if that has a symbol. */
void wait_name_variable(struct wait_context *context, struct wait *wait);

/* Tells the debug log why the thread's wait names no owner. */
void wait_doubt_owner(const struct snapshot_thread *thread, const char *why);
