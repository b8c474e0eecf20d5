/* The registers of a frame. A thread that is not stopped shows only those that an inner frame has saved. */
#pragma once

#include "paths/program.h"

/* Adds the registers that the frame's own code, from its start to its pc, leaves no doubt about.
 * `awaited` is the first argument of the call that the frame is in, or 0 if that is not known. */
struct registers replay_registers(struct program *program, const struct snapshot_thread *thread,
                                  const struct kept_frame *frame, uint64_t awaited);

/* An argument of the call that the frame is in, counted from 0; or 0 if its code does not settle that. */
uint64_t replay_argument(struct program *program, const struct snapshot_thread *thread,
                         const struct kept_frame *frame, size_t index);

/* The first argument, for the frame at that index of a stack that need not have been kept. Only an address
 * that the code itself holds is found. */
uint64_t replay_fixed_argument(struct program *program, const struct snapshot_thread *thread, size_t index);
