/* The states by which the page counts and filters threads. */
#pragma once

#include "report/outline.h"

enum thread_state {
	THREAD_AT_FAULT,
	THREAD_BLOCKED, /* behind a finding, or waiting for a lock */
	THREAD_RUNNING,
	THREAD_WAITING,
	THREAD_IDLE,
	THREAD_HOUSEKEEPING,
	THREAD_OTHER, /* stopped, or only listed by a crash log */
	THREAD_STATES,
};

struct state_names {
	const char *class, *label;
};

enum thread_state state_of(const struct outline *outline, const struct thread *thread);
const struct state_names *state_names(enum thread_state state);
