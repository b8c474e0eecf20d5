/* The stacks in an hs_err log. */
#pragma once

#include "postmortem/crash-log.h"

/* A frame in a module has only the module's base name at first. */
struct hs_err_frame {
	struct frame frame;
	const char *symbol;
	uint64_t distance; /* from the symbol, or a bytecode index */
};
VECTOR_TYPE(hs_err_frames, struct hs_err_frame);

/* Appends the frame if the line is one. */
bool hs_err_parse_frame(const char *line, struct arena *arena, struct hs_err_frames *frames);

/* The lists in a log. */
struct hs_err_stacks {
	struct hs_err_frames problematic, native, java;
	struct hs_err_frames retried; /* the native frames again, if printing them failed */
	bool native_is_elided;        /* somebody put dots for the first ones */
	pid_t scanned_tid;            /* the Java frames are this thread's, which a collector was scanning */
};

void hs_err_stacks_done(struct hs_err_stacks *stacks);

/* Makes the threads' stacks and finds the frame that crashed, once the threads and the memory map are known.
 * `pc` is where the signal struck, or 0. */
void hs_err_build_stacks(struct crash_log *log, struct hs_err_stacks *stacks, uint64_t pc);
