/* What a thread of a dump waits for, told by its state, its lock and its innermost frames. */
#pragma once

#include "postmortem/dumps/dump.h"

/* Sets its wait, though not the owner, and its role. */
void dump_thread_decode(struct dump_thread *thread);
