/* What a CPU's folder must tell of an instruction for the shape of a loop to be seen. */
#pragma once

#include "arch/arch.h"

/* Where an instruction leads. */
enum flow {
	FLOW_ON,
	FLOW_CALL,
	FLOW_POLL, /* on, unless the JVM wants a safepoint */
	FLOW_BRANCH,
	FLOW_JUMP,
	FLOW_COMPUTED_JUMP,
	FLOW_RETURN,
	FLOW_TRAP, /* nowhere, as after a breakpoint */
};

struct outline {
	enum flow flow;
	uint64_t next, target; /* the target of a branch or a jump */
	enum loop_work work;
	bool does_more; /* than any such work: it may trap, fence, enter the kernel or go through an array */
	bool has_variable; /* other than one on the stack */
	int64_t variable;  /* its displacement */
};

/* Fails for what is unreadable or invalid. */
bool outline_read(struct memory *code, uint64_t address, struct outline *ret);
