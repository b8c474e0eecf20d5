#include "arch/x86_64/instruction.h"

#include "base/alloc.h"

#define INSTRUCTION_MAX 15
#define RECENT_INSTRUCTIONS 8191

/* The first bytes of vector instructions. */
enum {
	VEX_SHORT = 0xc5,
	VEX_LONG = 0xc4,
	EVEX = 0x62,
};

/* Each general register by its 64, 32, 16 and 8 low bits, and by its second byte. */
#define SECOND_BYTE 4
static const x86_reg register_parts[CPU_PC][5] = {
	[CPU_RAX] = {X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL, X86_REG_AH},
	[CPU_RDX] = {X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL, X86_REG_DH},
	[CPU_RCX] = {X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL, X86_REG_CH},
	[CPU_RBX] = {X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL, X86_REG_BH},
	[CPU_RSI] = {X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL},
	[CPU_RDI] = {X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL},
	[CPU_FP] = {X86_REG_RBP, X86_REG_EBP, X86_REG_BP, X86_REG_BPL},
	[CPU_SP] = {X86_REG_RSP, X86_REG_ESP, X86_REG_SP, X86_REG_SPL},
	[CPU_R8] = {X86_REG_R8, X86_REG_R8D, X86_REG_R8W, X86_REG_R8B},
	[CPU_R9] = {X86_REG_R9, X86_REG_R9D, X86_REG_R9W, X86_REG_R9B},
	[CPU_R10] = {X86_REG_R10, X86_REG_R10D, X86_REG_R10W, X86_REG_R10B},
	[CPU_R11] = {X86_REG_R11, X86_REG_R11D, X86_REG_R11W, X86_REG_R11B},
	[CPU_R12] = {X86_REG_R12, X86_REG_R12D, X86_REG_R12W, X86_REG_R12B},
	[CPU_R13] = {X86_REG_R13, X86_REG_R13D, X86_REG_R13W, X86_REG_R13B},
	[CPU_R14] = {X86_REG_R14, X86_REG_R14D, X86_REG_R14W, X86_REG_R14B},
	[CPU_R15] = {X86_REG_R15, X86_REG_R15D, X86_REG_R15W, X86_REG_R15B},
};

static enum cpu_register whole_register(x86_reg part)
{
	for (size_t whole = 0; part != X86_REG_INVALID && whole < ELEMENTS(register_parts); whole++)
		for (size_t i = 0; i < ELEMENTS(*register_parts); i++)
			if (register_parts[whole][i] == part)
				return whole;
	return NO_REGISTER;
}

/* NULL if Capstone does not know it. The result is valid until the next call. */
static const cs_insn *disassemble(const uint8_t *bytes, size_t size, uint64_t address)
{
	static csh capstone;
	static cs_insn *decoded;
	if (!decoded &&
	    (cs_open(CS_ARCH_X86, CS_MODE_64, &capstone) != CS_ERR_OK ||
	     cs_option(capstone, CS_OPT_DETAIL, CS_OPT_ON) != CS_ERR_OK || !(decoded = cs_malloc(capstone))))
		out_of_memory();
	return cs_disasm_iter(capstone, &bytes, &size, &address, decoded) ? decoded : NULL;
}

static struct operand memory_operand(const x86_op_mem *memory, uint64_t next)
{
	struct operand operand = {OPERAND_MEMORY, .reg = whole_register(memory->base),
	                          .index = whole_register(memory->index), memory->scale, memory->disp};
	if (memory->base == X86_REG_RIP)
		operand.number = (int64_t)(next + memory->disp);
	bool has_vector_index = operand.index == NO_REGISTER && memory->index != X86_REG_INVALID &&
	                        memory->index != X86_REG_RIZ;
	operand.is_opaque_address =
		memory->segment == X86_REG_FS || memory->segment == X86_REG_GS || has_vector_index;
	return operand;
}

static struct operand convert_operand(const cs_x86_op *given, uint64_t next)
{
	struct operand operand = {OPERAND_OTHER, .reg = NO_REGISTER, .index = NO_REGISTER};
	if (given->type == X86_OP_MEM) {
		operand = memory_operand(&given->mem, next);
	} else if (given->type == X86_OP_IMM) {
		operand.kind = OPERAND_IMMEDIATE;
		operand.number = given->imm;
	} else if (given->type == X86_OP_REG) {
		operand.reg = whole_register(given->reg);
		if (operand.reg != NO_REGISTER && register_parts[operand.reg][SECOND_BYTE] != given->reg)
			operand.kind = OPERAND_REGISTER;
	}
	operand.size = given->size;
	return operand;
}

static void note_written(struct instruction *instruction, x86_reg part)
{
	instruction->changes_flags |= part == X86_REG_EFLAGS;
	if (whole_register(part) != NO_REGISTER)
		instruction->written |= UINT64_C(1) << whole_register(part);
}

static bool is_vector_group(uint8_t group)
{
	return group == X86_GRP_SSE1 || group == X86_GRP_SSE2 || group == X86_GRP_SSE3 ||
	       group == X86_GRP_SSSE3 || group == X86_GRP_SSE41 || group == X86_GRP_SSE42;
}

static void convert(const cs_insn *decoded, struct instruction *ret)
{
	const cs_detail *detail = decoded->detail;
	ret->id = decoded->id;
	ret->next = decoded->address + decoded->size;
	ret->is_locked = detail->x86.prefix[0] == X86_PREFIX_LOCK;
	for (size_t i = 0; i < MIN(detail->x86.op_count, ELEMENTS(ret->operands)); i++) {
		const cs_x86_op *operand = &detail->x86.operands[i];
		ret->operands[i] = convert_operand(operand, ret->next);
		/* Capstone does not say of every instruction what it does to its first operand. */
		if (operand->type == X86_OP_REG &&
		    (operand->access & CS_AC_WRITE || (!i && !operand->access)))
			note_written(ret, operand->reg);
	}
	for (size_t i = 0; i < detail->regs_write_count; i++)
		note_written(ret, detail->regs_write[i]);
	/* The fences are of those groups too, and have no operand. */
	for (size_t i = 0; detail->x86.op_count && i < detail->groups_count; i++)
		ret->is_vector |= is_vector_group(detail->groups[i]);
}

static bool vector_has_immediate(unsigned map, uint8_t opcode)
{
	bool is_shuffle =
		(opcode >= 0x70 && opcode <= 0x73) || opcode == 0xc2 || (opcode >= 0xc4 && opcode <= 0xc6);
	return map == 3 || (map == 1 && is_shuffle);
}

/* Capstone lacks much of AVX-512, which HotSpot's stubs and compilers use. Every such instruction encodes its
 * operands as a plain move does, so Capstone can still tell how long it is. */
static bool skip_unknown_vector(const uint8_t bytes[static INSTRUCTION_MAX], uint64_t address,
                                struct instruction *ret)
{
	const uint8_t plain_move = 0x8b;
	size_t opcode_at = bytes[0] == EVEX ? 4 : 2 + (bytes[0] == VEX_LONG);
	unsigned map = bytes[0] == VEX_SHORT ? 1 : bytes[1] & 7;
	uint8_t move[INSTRUCTION_MAX];
	memcpy(move, bytes, sizeof(move));
	move[opcode_at] = plain_move;
	const cs_insn *decoded = disassemble(move + opcode_at, sizeof(move) - opcode_at, 0);
	if (!decoded)
		return false;
	ret->next = address + opcode_at + decoded->size + vector_has_immediate(map, bytes[opcode_at]);
	ret->changes_flags = true;
	return true;
}

static bool decode(const uint8_t bytes[static INSTRUCTION_MAX], size_t size, uint64_t address,
                   struct instruction *ret)
{
	*ret = (struct instruction){.is_vector = bytes[0] == VEX_SHORT || bytes[0] == VEX_LONG ||
	                                         bytes[0] == EVEX};
	const cs_insn *decoded = size ? disassemble(bytes, size, address) : NULL;
	if (!decoded)
		return ret->is_vector && skip_unknown_vector(bytes, address, ret);
	convert(decoded, ret);
	return true;
}

bool instruction_read(struct memory *memory, uint64_t address, struct instruction *ret)
{
	/* Many threads run the same code, and Capstone is the slowest part of following it. */
	static struct {
		uint64_t address;
		uint8_t bytes[INSTRUCTION_MAX];
		struct instruction instruction;
	} recent[RECENT_INSTRUCTIONS];

	uint8_t bytes[INSTRUCTION_MAX] = {0};
	size_t size = sizeof(bytes);
	/* The last instruction of a mapping may have nothing after it. */
	while (size && memory_read(memory, address, bytes, size) < 0)
		size--;
	typeof(*recent) *known = &recent[address % ELEMENTS(recent)];
	if (size && address && known->address == address && memcmp(known->bytes, bytes, sizeof(bytes)) == 0) {
		*ret = known->instruction;
		return true;
	}
	if (!decode(bytes, size, address, ret))
		return false;
	*known = (typeof(*recent)){address, .instruction = *ret};
	memcpy(known->bytes, bytes, sizeof(bytes));
	return true;
}

enum flow instruction_flow(const struct instruction *instruction)
{
	const struct operand *first = &instruction->operands[0], *second = &instruction->operands[1];
	switch (instruction->id) {
	case X86_INS_JA:
	case X86_INS_JAE:
	case X86_INS_JB:
	case X86_INS_JBE:
	case X86_INS_JE:
	case X86_INS_JNE:
	case X86_INS_JG:
	case X86_INS_JGE:
	case X86_INS_JL:
	case X86_INS_JLE:
	case X86_INS_JO:
	case X86_INS_JNO:
	case X86_INS_JP:
	case X86_INS_JNP:
	case X86_INS_JS:
	case X86_INS_JNS:
	case X86_INS_JECXZ:
	case X86_INS_JRCXZ:
	case X86_INS_LOOP:
	case X86_INS_LOOPE:
	case X86_INS_LOOPNE:
		return FLOW_BRANCH;
	case X86_INS_TEST:
		return first->kind == OPERAND_MEMORY && second->kind == OPERAND_REGISTER && second->size > 1
		               ? FLOW_POLL
		               : FLOW_ON;
	case X86_INS_RET:
		return FLOW_RETURN;
	case X86_INS_CALL:
		return FLOW_CALL;
	case X86_INS_JMP:
		return first->kind == OPERAND_IMMEDIATE ? FLOW_JUMP : FLOW_COMPUTED_JUMP;
	case X86_INS_HLT:
	case X86_INS_INT:
	case X86_INS_INT3:
	case X86_INS_UD0:
	case X86_INS_UD2:
		return FLOW_TRAP;
	default:
		return FLOW_ON;
	}
}

const struct operand *instruction_memory_operand(const struct instruction *instruction)
{
	for (size_t i = 0; i < ELEMENTS(instruction->operands); i++)
		if (instruction->operands[i].kind == OPERAND_MEMORY)
			return &instruction->operands[i];
	return NULL;
}
