#pragma once

#include "model/report.h"

/* Gives each thread with same_stack_as what it shares with that thread, and clears the reference. */
void report_expand_shared_stacks(struct report *report);
