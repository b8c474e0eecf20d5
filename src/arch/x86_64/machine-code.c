/* Small questions about compiled code. */
#include "arch/arch.h"

#include "arch/x86_64/instruction.h"

/* Runs with each instruction that begins in the range. */
#define FOREACH_INSTRUCTION(each, memory, start, end)     \
	for (struct instruction each = {.next = (start)}; \
	     each.next < (end) && instruction_read(memory, each.next, &each);)

uint64_t code_linkage_slot(struct memory *memory, uint64_t stub)
{
	const uint64_t stub_size = 16;
	FOREACH_INSTRUCTION(each, memory, stub, stub + stub_size)
	{
		/* mold's stubs load their number, for lazy binding, before they jump. */
		bool loads_number = each.id == X86_INS_MOV && operand_is(&each.operands[0], CPU_R11) &&
		                    each.operands[1].kind == OPERAND_IMMEDIATE;
		if (each.id != X86_INS_ENDBR64 && !loads_number)
			return each.id == X86_INS_JMP ? operand_fixed_address(&each.operands[0]) : 0;
	}
	return 0;
}

static uint64_t follow_linkage_stub(struct memory *memory, uint64_t target)
{
	uint64_t slot = code_linkage_slot(memory, target);
	return slot ? memory_u64(memory, slot) : target;
}

enum call_kind code_call_before(struct memory *memory, uint64_t return_address, uint64_t *ret_target)
{
	/* The two forms of a direct call come first, since their last bytes can pass for another. */
	static const uint8_t lengths[] = {5, 6, 2, 3, 4, 7};
	const uint8_t direct_opcode = 0xe8, indirect_opcode = 0xff;
	*ret_target = 0;
	for (size_t i = 0; i < ELEMENTS(lengths); i++) {
		uint64_t start = return_address - lengths[i];
		uint8_t opcode = memory_u8(memory, start);
		struct instruction call;
		if ((opcode != direct_opcode && opcode != indirect_opcode) ||
		    !instruction_read(memory, start, &call) || call.id != X86_INS_CALL ||
		    call.next != return_address)
			continue;

		const struct operand *target = &call.operands[0];
		if (target->kind == OPERAND_IMMEDIATE) {
			if (memory_read(memory, target->number, &(uint8_t){0}, 1) < 0)
				continue;
			*ret_target = follow_linkage_stub(memory, target->number);
			return CALL_DIRECT;
		}
		if (!operand_fixed_address(target))
			return CALL_INDIRECT;
		*ret_target = memory_u64(memory, target->number);
		return CALL_DIRECT;
	}
	return CALL_NONE;
}

/* The kernel and debuggers know it by these very bytes: mov $SYS_rt_sigreturn, %rax; syscall */
bool code_is_signal_return(struct memory *memory, uint64_t pc)
{
	static const uint8_t trampoline[] = {0x48, 0xc7, 0xc0, 0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05};
	uint8_t found[sizeof(trampoline)];
	return memory_read(memory, pc, found, sizeof(found)) >= 0 &&
	       memcmp(found, trampoline, sizeof(found)) == 0;
}

uint64_t code_locals_size(struct memory *memory, uint64_t start)
{
	FOREACH_INSTRUCTION(each, memory, start, start + 64)
	{
		if (each.id == X86_INS_SUB && operand_is(&each.operands[0], CPU_SP) &&
		    each.operands[1].kind == OPERAND_IMMEDIATE && each.operands[1].number > 0)
			return each.operands[1].number;
		/* A short function may have none, and the next one's would follow. */
		if (each.id == X86_INS_CALL)
			break;
	}
	return 0;
}

bool code_refers_to(struct memory *memory, uint64_t start, uint64_t end, uint64_t address)
{
	/* Where instructions begin is not known, so each byte is tried. */
	for (uint64_t at = start; at < end; at++) {
		struct instruction instruction;
		const struct operand *operand = NULL;
		if (instruction_read(memory, at, &instruction) && instruction.next <= end)
			operand = instruction_memory_operand(&instruction);
		uint64_t named = operand ? operand_fixed_address(operand) : 0;
		/* A library's shared variable is reached through its slot in the offset table. */
		if (named && (named == address ||
		              (instruction.id == X86_INS_MOV && memory_u64(memory, named) == address)))
			return true;
	}
	return false;
}

bool code_jumps_to(struct memory *memory, uint64_t start, uint64_t function)
{
	FOREACH_INSTRUCTION(each, memory, start, start ? start + 128 : 0)
	{
		const struct operand *target = &each.operands[0];
		uint64_t slot = operand_fixed_address(target);
		if (each.id == X86_INS_JMP && (slot || target->kind == OPERAND_IMMEDIATE) &&
		    (slot ? memory_u64(memory, slot) : follow_linkage_stub(memory, target->number)) ==
		            function)
			return true;
	}
	return false;
}

uint64_t code_returned_address(struct memory *memory, uint64_t start)
{
	FOREACH_INSTRUCTION(each, memory, start, start + 12)
	if (each.id == X86_INS_LEA && operand_is(&each.operands[0], CPU_RAX))
		return operand_fixed_address(&each.operands[1]);
	return 0;
}
