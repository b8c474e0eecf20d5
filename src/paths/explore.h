/* Follows every path through a function and those that it calls. Paths that meet in one phase go on as one,
 * so loops end. The code is a target's, so everything here is bounded. */
#pragma once

#include "arch/step.h"
#include "paths/program.h"

struct path {
	struct emulation cpu;
	unsigned phase;     /* the visitor's own */
	struct value noted; /* the same; its width is 0 while it has none */
};

enum event_kind {
	EVENT_STEP, /* before each instruction, if the visitor asks for that */
	EVENT_WRITE,
	EVENT_BRANCH,
	EVENT_LOOP, /* it has jumped back within its function */
	EVENT_CALL, /* is about to be made */
	EVENT_SYSTEM_CALL,
	EVENT_UNSEEN_CALL, /* of code that may be the application's, and that is not followed */
	/* The path ends with these. */
	EVENT_RETURN, /* from the function that it started in */
	EVENT_FAILURE,
	EVENT_LEAVE, /* as in CALLEE_LEAVES */
	EVENT_LOST,  /* its code cannot be followed further. Inside a call, the caller then goes on */
};

struct event {
	enum event_kind kind;
	unsigned depth; /* of calls */
	const struct step *step;
	const struct callee *callee;
};

enum reaction {
	GO_ON,
	SKIP_CALL, /* go on after it, with no result; for any other event, the same as GO_ON */
	END_PATH,
	END_ALL,
};

/* Which branches go one way only, if the condition is known. */
enum trust {
	TRUST_NOTHING,
	TRUST_THREAD, /* those that depend only on its registers and its stack */
	TRUST_MEMORY, /* also those that another thread could change */
};

/* A visitor's own struct begins with this. */
struct explorer {
	struct surroundings around; /* first, so that its `load` can find the rest */
	struct program *program;
	enum trust trust;
	enum reaction (*visit)(struct explorer *explorer, struct path *path, const struct event *event);
	size_t call_steps; /* for each call that the first frame makes, with all that this calls */
	bool tells_steps;

	size_t call_steps_left;
	bool has_ended;
};

/* `caller_sp` is the stack pointer that the function returns with, or 0. */
void explore(struct explorer *explorer, const struct path *start, uint64_t caller_sp);
