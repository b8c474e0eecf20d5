#include "arch/outline.h"

#include "arch/x86_64/instruction.h"

/* HotSpot keeps the current thread there, and loads the address to poll from it. */
#define THREAD_REGISTER CPU_R15

enum effect {
	EFFECT_NONE,
	EFFECT_ADDRESS, /* it computes an address, and does not go there */
	EFFECT_INTEGER,
	EFFECT_FLOATING_POINT,
	EFFECT_UNKNOWN, /* it may trap, fence or enter the kernel */
};

static const x86_insn integer_work[] = {
	X86_INS_ADD,   X86_INS_ADC,    X86_INS_SUB,   X86_INS_SBB,    X86_INS_AND,    X86_INS_OR,
	X86_INS_XOR,   X86_INS_CMP,    X86_INS_TEST,  X86_INS_INC,    X86_INS_DEC,    X86_INS_NEG,
	X86_INS_NOT,   X86_INS_MUL,    X86_INS_IMUL,  X86_INS_SHL,    X86_INS_SHR,    X86_INS_SAR,
	X86_INS_SAL,   X86_INS_ROL,    X86_INS_ROR,   X86_INS_MOV,    X86_INS_MOVABS, X86_INS_MOVZX,
	X86_INS_MOVSX, X86_INS_MOVSXD, X86_INS_CMOVA, X86_INS_CMOVAE, X86_INS_CMOVB,  X86_INS_CMOVBE,
	X86_INS_CMOVE, X86_INS_CMOVNE, X86_INS_CMOVG, X86_INS_CMOVGE, X86_INS_CMOVL,  X86_INS_CMOVLE,
	X86_INS_CMOVS, X86_INS_CMOVNS, X86_INS_CMOVP, X86_INS_CMOVNP,
};

static enum effect effect_of(const struct instruction *instruction)
{
	if (instruction->is_locked || instruction->id == X86_INS_INVALID)
		return EFFECT_UNKNOWN;
	if (instruction->id == X86_INS_NOP || instruction->id == X86_INS_PAUSE)
		return EFFECT_NONE;
	if (instruction->id == X86_INS_LEA)
		return EFFECT_ADDRESS;
	for (size_t i = 0; i < ELEMENTS(integer_work); i++)
		if (instruction->id == integer_work[i])
			return EFFECT_INTEGER;
	return instruction->is_vector ? EFFECT_FLOATING_POINT : EFFECT_UNKNOWN;
}

static bool loads_poll_address(const struct instruction *instruction)
{
	const struct operand *from = &instruction->operands[1];
	return instruction->id == X86_INS_MOV && from->kind == OPERAND_MEMORY &&
	       from->reg == THREAD_REGISTER && from->index == NO_REGISTER;
}

static void note_work(struct outline *outline, const struct instruction *instruction)
{
	enum effect effect = effect_of(instruction);
	outline->does_more = effect == EFFECT_UNKNOWN;
	if (effect == EFFECT_NONE || loads_poll_address(instruction))
		return;
	const struct operand *memory =
		effect == EFFECT_ADDRESS ? NULL : instruction_memory_operand(instruction);
	outline->work = memory || effect == EFFECT_FLOATING_POINT ? LOOP_CHANGES_ONE_VARIABLE
	                                                          : LOOP_CHANGES_REGISTERS;
	if (!memory)
		return;
	outline->does_more |= memory->index != NO_REGISTER;
	/* With no base, it is a constant beside the code. */
	outline->has_variable = memory->reg != CPU_SP && memory->reg != NO_REGISTER;
	outline->variable = memory->number;
}

bool outline_read(struct memory *code, uint64_t address, struct outline *ret)
{
	struct instruction instruction;
	if (!instruction_read(code, address, &instruction))
		return false;
	*ret = (struct outline){instruction_flow(&instruction), instruction.next,
	                        instruction.operands[0].number};
	note_work(ret, &instruction);
	return true;
}
