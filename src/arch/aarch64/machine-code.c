/* Small questions about compiled code. */
#include "arch/aarch64/machine-code.h"

#include "arch/aarch64/instruction.h"
#include "arch/arch.h"

/* Runs with each instruction that begins in the range. */
#define FOREACH_INSTRUCTION(each, memory, start, end)     \
	for (struct instruction each = {.next = (start)}; \
	     each.next < (end) && instruction_read(memory, each.next, &each);)

#define INSTRUCTIONS(count) ((uint64_t)(count)*CPU_INSTRUCTION_SIZE)

/* No instruction holds a whole address: it is built in a register, from its page and an offset. */
struct addresses {
	struct registers built;
	uint64_t slots[CPU_REGISTERS]; /* what each register was loaded from, or 0 */
};

/* Returns the address that the instruction builds or accesses, or 0. */
static uint64_t note_addresses(struct addresses *addresses, const struct instruction *instruction)
{
	const struct access *access = &instruction->access;
	enum cpu_register base = access->count ? access->base : instruction->first;
	const struct operand *offset = access->count ? &access->offset : &instruction->second;
	bool builds = instruction->operation == OP_MOVE || instruction->operation == OP_ADD;
	bool has_base = instruction->operation != OP_MOVE && base != NO_REGISTER;

	uint64_t named = 0;
	if ((builds || access->count) && operand_is_number(offset) &&
	    (!has_base || register_known(&addresses->built, base)))
		named = (has_base ? addresses->built.value[base] : 0) + offset->number;

	addresses->built.known &= ~instruction->written;
	for (enum cpu_register which = 0; which < CPU_REGISTERS; which++)
		if (instruction->written >> which & 1)
			addresses->slots[which] = 0;
	if (named && builds && instruction->to != NO_REGISTER)
		register_set(&addresses->built, instruction->to, named);
	if (instruction->operation == OP_LOAD && access->data[0] != NO_REGISTER)
		addresses->slots[access->data[0]] = named;
	return named;
}

/* A stub, or the veneer that a linker adds for a far call, loads or builds an address and jumps there. */
static bool read_stub(struct memory *memory, uint64_t stub, uint64_t *ret_slot, uint64_t *ret_target)
{
	struct addresses addresses = {0};
	FOREACH_INSTRUCTION(each, memory, stub, stub + INSTRUCTIONS(6))
	{
		if (each.operation == OP_COMPUTED_JUMP && (each.first == CPU_X16 || each.first == CPU_X17)) {
			*ret_slot = addresses.slots[each.first];
			*ret_target = register_or_zero(&addresses.built, each.first);
			return true;
		}
		if (instruction_flow(&each) != FLOW_ON || each.written & ~(1U << CPU_X16 | 1U << CPU_X17))
			break;
		note_addresses(&addresses, &each);
	}
	return false;
}

uint64_t code_linkage_slot(struct memory *memory, uint64_t stub)
{
	uint64_t slot = 0, target = 0;
	if (read_stub(memory, stub, &slot, &target) && target)
		read_stub(memory, target, &slot, &target);
	return slot;
}

static uint64_t follow_linkage_stub(struct memory *memory, uint64_t target)
{
	uint64_t slot = code_linkage_slot(memory, target), beyond = 0;
	if (slot)
		return memory_u64(memory, slot);
	return read_stub(memory, target, &slot, &beyond) && beyond ? beyond : target;
}

/* Code that is built with -fno-plt loads the function's address just before the call. */
static uint64_t slot_of_computed_call(struct memory *memory, uint64_t call, enum cpu_register reg)
{
	struct addresses addresses = {0};
	FOREACH_INSTRUCTION(each, memory, call - INSTRUCTIONS(4), call)
	{
		if (instruction_flow(&each) == FLOW_ON)
			note_addresses(&addresses, &each);
		else
			addresses = (struct addresses){0};
	}
	return reg == NO_REGISTER ? 0 : addresses.slots[reg];
}

enum call_kind code_call_before(struct memory *memory, uint64_t return_address, uint64_t *ret_target)
{
	uint64_t at = return_address - CPU_INSTRUCTION_SIZE;
	struct instruction call;
	*ret_target = 0;
	if (!instruction_read(memory, at, &call) || instruction_flow(&call) != FLOW_CALL)
		return CALL_NONE;
	if (call.operation == OP_CALL) {
		*ret_target = follow_linkage_stub(memory, call.target);
		return CALL_DIRECT;
	}
	uint64_t slot = slot_of_computed_call(memory, at, call.first);
	*ret_target = slot ? memory_u64(memory, slot) : 0;
	return slot ? CALL_DIRECT : CALL_INDIRECT;
}

uint64_t code_jump_at(struct memory *memory, uint64_t address)
{
	struct instruction jump;
	if (!instruction_read(memory, address, &jump))
		return 0;
	if (jump.operation == OP_JUMP)
		return follow_linkage_stub(memory, jump.target);
	return instruction_flow(&jump) == FLOW_BRANCH ? jump.target : 0;
}

/* The kernel and debuggers know it by these very words: mov x8, #SYS_rt_sigreturn; svc #0 */
bool code_is_signal_return(struct memory *memory, uint64_t pc)
{
	return memory_u64(memory, pc) == 0xd4000001d2801168;
}

/* Those below the frame pointer. GCC keeps a function's variables above it, and Clang below. */
uint64_t code_locals_size(struct memory *memory, uint64_t start)
{
	uint64_t size = 0;
	bool has_frame_pointer = false;
	FOREACH_INSTRUCTION(each, memory, start, start + INSTRUCTIONS(32))
	{
		bool uses_sp = each.first == CPU_SP && operand_is_number(&each.second);
		if (each.to == CPU_FP &&
		    (each.operation == OP_MOVE || (each.operation == OP_ADD && uses_sp))) {
			has_frame_pointer = true;
			size = uses_sp ? each.second.number : 0;
		} else if (has_frame_pointer && each.operation == OP_SUBTRACT && each.to == CPU_SP &&
		           uses_sp) {
			size += each.second.number;
		} else if (has_frame_pointer && instruction_flow(&each) != FLOW_ON) {
			break;
		}
	}
	return size;
}

bool code_refers_to(struct memory *memory, uint64_t start, uint64_t end, uint64_t address)
{
	/* The page may have been put in its register long before, but the other half must be in the range. */
	const uint64_t lead = INSTRUCTIONS(64);
	struct addresses addresses = {0};
	start -= start % CPU_INSTRUCTION_SIZE;
	FOREACH_INSTRUCTION(each, memory, start - lead, end)
	{
		uint64_t named = note_addresses(&addresses, &each);
		/* A library's shared variable is reached through its slot in the offset table. */
		if (each.next > start && named &&
		    (named == address || (each.operation == OP_LOAD && memory_u64(memory, named) == address)))
			return true;
	}
	return false;
}

bool code_jumps_to(struct memory *memory, uint64_t start, uint64_t function)
{
	FOREACH_INSTRUCTION(each, memory, start, start ? start + INSTRUCTIONS(32) : 0)
	if (each.operation == OP_JUMP && follow_linkage_stub(memory, each.target) == function)
		return true;
	return false;
}

uint64_t code_returned_address(struct memory *memory, uint64_t start)
{
	struct addresses addresses = {0};
	FOREACH_INSTRUCTION(each, memory, start, start + INSTRUCTIONS(6))
	{
		if (each.operation == OP_RETURN)
			return register_or_zero(&addresses.built, CPU_RESULT);
		note_addresses(&addresses, &each);
	}
	return 0;
}
