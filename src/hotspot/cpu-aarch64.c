#include "hotspot/cpu.h"

struct interpreter_layout interpreter_layout(int major_version)
{
	/* JDK 9 added two slots below the method's. */
	int added = major_version == 8 ? 0 : 2;
	return (struct interpreter_layout){
		.return_address = 1,
		.caller_fp = 0,
		.caller_sp = -1,
		.call_sp = -2,
		.method = -3,
		.locals = -6 - added,
		.bytecode = -7 - added,
		.monitors = -8 - added,
		.call_wrapper = -8,
		.bytecode_register = CPU_X0 + 22,
		.caller_sp_register = major_version < 20 ? CPU_X0 + 13 : CPU_X0 + 19,
		.operand_register = CPU_X0 + 20,
		.link_register = CPU_LR,
		.compiled_fp = 2 * CPU_FP,
	};
}

const bool zgc_inverts_remap_bits = true;
