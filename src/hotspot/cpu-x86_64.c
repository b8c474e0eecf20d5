#include "hotspot/cpu.h"

struct interpreter_layout interpreter_layout(int major_version)
{
	/* JDK 9 added a slot below the method's. */
	int added = major_version == 8 ? 0 : 1;
	return (struct interpreter_layout){
		.return_address = 1,
		.caller_fp = 0,
		.caller_sp = -1,
		.call_sp = -2,
		.method = -3,
		.locals = -6 - added,
		.bytecode = -7 - added,
		.monitors = -8 - added,
		.call_wrapper = -6,
		.bytecode_register = CPU_R13,
		.caller_sp_register = CPU_R13,
		.operand_register = CPU_SP,
		.link_register = CPU_REGISTERS,
		.compiled_fp = 10,
	};
}

const bool zgc_inverts_remap_bits = false;
