/* Finds the system call of a thread in a ptrace stop or a core. By then the kernel has forgotten it. */
#include "arch/aarch64/saved-call.h"

#include "arch/aarch64/instruction.h"
#include "arch/aarch64/machine-code.h"
#include "arch/arch.h"
#include "arch/step.h"
#include "arch/syscalls.h"

/* How far before a call its arguments are set up, and how far the function around it may reach. */
#define SET_UP_SIZE_MAX 48
#define WRAPPER_SIZE_MAX 512

static bool is_system_call(struct memory *code, uint64_t address)
{
	struct instruction instruction;
	return instruction_read(code, address, &instruction) && instruction.operation == OP_SYSTEM_CALL;
}

static bool has_other_way_in(struct memory *code, uint64_t first, uint64_t last)
{
	for (uint64_t at = first - WRAPPER_SIZE_MAX; at < last + WRAPPER_SIZE_MAX;
	     at += CPU_INSTRUCTION_SIZE) {
		uint64_t target = code_jump_at(code, at);
		if (target > first && target <= last)
			return true;
	}
	return false;
}

/* Nothing has changed the thread's own variables since. Other threads may have changed the rest. */
static struct value load_variable(const struct surroundings *around, uint64_t address, unsigned size)
{
	bool is_own = address < around->stack_end && around->stack_end - address <= WRAPPER_SIZE_MAX;
	uint64_t number = 0;
	if (!is_own || size > sizeof(number) || memory_read(around->code, address, &number, size) < 0)
		return value_unknown(address);
	return value_of_number(number);
}

/* A library's wrapper mostly copies it from a register or a variable that is still there. */
static uint64_t recover_first_argument(struct memory *memory, struct registers registers, uint64_t call)
{
	struct instruction instruction = {0};
	uint64_t at = call;
	while (!(instruction.written & 1 << CPU_X0)) {
		at -= CPU_INSTRUCTION_SIZE;
		if (call - at > SET_UP_SIZE_MAX || !instruction_read(memory, at, &instruction) ||
		    instruction_flow(&instruction) != FLOW_ON || instruction.operation == OP_SYSTEM_CALL ||
		    instruction.operation == OP_STORE)
			return ARGUMENT_LOST;
		registers.known &= ~instruction.written;
	}
	if (!register_known(&registers, CPU_SP) || has_other_way_in(memory, at, call + CPU_INSTRUCTION_SIZE))
		return ARGUMENT_LOST;

	struct emulation cpu;
	struct surroundings around = {memory, load_variable, registers.value[CPU_SP] + WRAPPER_SIZE_MAX};
	register_set(&registers, CPU_PC, at);
	emulation_init(&cpu, &registers, 0);
	emulation_step(&cpu, &around);
	struct value first = cpu.registers[CPU_X0];
	return value_is_known(first, sizeof(uint64_t)) ? first.number : ARGUMENT_LOST;
}

/* A call that the kernel will restart has its pc moved back, and its first argument restored. */
void saved_thread_find_call(struct saved_thread *saved, struct memory *memory)
{
	uint64_t *value = saved->registers.value;
	if (is_system_call(memory, value[CPU_PC])) {
		saved->call = (long)value[CPU_X8];
		saved->result = -ERESTARTNOHAND;
		value[CPU_PC] += CPU_INSTRUCTION_SIZE;
	} else if (is_system_call(memory, value[CPU_PC] - CPU_INSTRUCTION_SIZE)) {
		saved->call = (long)value[CPU_X8];
		saved->result = (long)value[CPU_X0];
		saved->arguments[0] = recover_first_argument(memory, saved->registers,
		                                             value[CPU_PC] - CPU_INSTRUCTION_SIZE);
	}
}
