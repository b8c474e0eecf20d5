/* What a CPU's folder must supply for its code to be followed on paper. */
#pragma once

#include "arch/emulation.h"

struct step emulation_step(struct emulation *cpu, const struct surroundings *around);

/* Makes a call that is to return to the emulation's pc. */
void emulation_enter_call(struct emulation *cpu, const struct surroundings *around, uint64_t function);

/* At a function's first instruction or at its return: the stack pointer that its caller has, or 0. */
uint64_t emulation_caller_sp(const struct emulation *cpu);

/* A sample lacks the flags. Any branch goes each way under one of these guesses. */
#define FLAG_GUESSES 3
void emulation_guess_flags(struct emulation *cpu, unsigned guess);
