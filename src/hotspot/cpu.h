/* How HotSpot uses the CPU. Each CPU has a file cpu-NAME.c. */
#pragma once

#include "arch/registers.h"

struct interpreter_layout {
	/* An interpreted frame's slots, in words from its frame pointer. */
	int return_address, caller_fp, caller_sp;
	int call_sp; /* holds 0 unless the frame is calling Java code */
	int method, locals, bytecode, monitors;
	int call_wrapper; /* in an entry frame */

	enum cpu_register bytecode_register;
	enum cpu_register caller_sp_register; /* while a frame is being built */
	/* Points to the top operand. Unless it is the stack pointer, that is kept below all that a frame may
	 * need, and the frame of a callee can lie above it. */
	enum cpu_register operand_register;
	enum cpu_register link_register; /* CPU_REGISTERS if calls push their return address */

	unsigned compiled_fp; /* the frame pointer, as the records of compiled code number it */
};

struct interpreter_layout interpreter_layout(int major_version);

/* Whether generational ZGC marks a reference's last relocation with a clear bit, and not a set one. */
extern const bool zgc_inverts_remap_bits;
