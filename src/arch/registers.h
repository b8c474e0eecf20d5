/* The registers that unwinding needs, some of which may be unknown. */
#pragma once

#include "base/macros.h"

/* arch/meson.build names the header of the CPU that jhang is built for. */
#include ARCH_CPU_HEADER

struct registers {
	uint64_t value[CPU_REGISTERS];
	uint64_t known;
};

static inline bool register_known(const struct registers *registers, enum cpu_register which)
{
	return registers->known >> which & 1;
}

static inline void register_set(struct registers *registers, enum cpu_register which, uint64_t value)
{
	registers->value[which] = value;
	registers->known |= UINT64_C(1) << which;
}

static inline void register_forget(struct registers *registers, enum cpu_register which)
{
	registers->known &= ~(UINT64_C(1) << which);
}

static inline struct registers registers_at(uint64_t pc, uint64_t sp)
{
	struct registers registers = {0};
	register_set(&registers, CPU_PC, pc);
	register_set(&registers, CPU_SP, sp);
	return registers;
}

/* 0 if it is not known. */
static inline uint64_t register_or_zero(const struct registers *registers, enum cpu_register which)
{
	return register_known(registers, which) ? registers->value[which] : 0;
}
