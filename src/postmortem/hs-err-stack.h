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

/* Makes the first thread's stack from the lists under "Native frames" and "Java frames", once the memory map
 * is known. `pc` is where the signal struck, or 0. */
void hs_err_build_stack(struct crash_log *log, const struct hs_err_frames *native,
                        const struct hs_err_frames *java, uint64_t pc);
