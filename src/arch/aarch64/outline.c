#include "arch/outline.h"

#include "arch/aarch64/instruction.h"

/* HotSpot keeps the current thread there, and loads the address to poll from it. */
#define THREAD_REGISTER (CPU_X0 + 28)

static void note_access(struct outline *outline, const struct instruction *instruction)
{
	const struct access *access = &instruction->access;
	bool has_index = !operand_is_number(&access->offset);
	if (instruction->operation == OP_LOAD && access->base == THREAD_REGISTER && !has_index)
		return;
	outline->work = LOOP_CHANGES_ONE_VARIABLE;
	/* With no base, it is a constant beside the code. */
	outline->has_variable = access->base != CPU_SP && access->base != NO_REGISTER;
	outline->variable = access->offset.number;
	outline->does_more = has_index || access->is_ordered || access->is_exclusive ||
	                     (outline->has_variable && (access->write_back || access->count > 1));
}

static void note_work(struct outline *outline, const struct instruction *instruction)
{
	switch (instruction->operation) {
	case OP_HINT:
		break;
	case OP_OTHER_INTEGER:
	case OP_MOVE ... OP_COMPARE_NEGATIVE_IF:
		outline->work = LOOP_CHANGES_REGISTERS;
		break;
	case OP_OTHER_VECTOR:
		outline->work = LOOP_CHANGES_ONE_VARIABLE;
		break;
	case OP_LOAD:
	case OP_STORE:
		note_access(outline, instruction);
		break;
	default:
		outline->does_more = true;
	}
}

bool outline_read(struct memory *code, uint64_t address, struct outline *ret)
{
	struct instruction instruction;
	if (!instruction_read(code, address, &instruction))
		return false;
	*ret = (struct outline){instruction_flow(&instruction), instruction.next, instruction.target};
	note_work(ret, &instruction);
	return true;
}
