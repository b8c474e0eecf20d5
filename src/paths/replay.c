#include "paths/replay.h"

#include "paths/explore.h"

/* How many callers are asked for the arguments that they passed. */
#define CALLERS_MAX 3

struct replay {
	struct explorer explorer;
	uint64_t return_address;
	struct emulation at_call; /* what all paths to that call agree on */
	uint64_t callee;
	bool has_arrived, is_incomplete;
};

/* Any other memory may have changed since the code read it. */
static struct value load_constant(const struct surroundings *around, uint64_t address, unsigned size)
{
	const struct explorer *explorer = (const struct explorer *)around;
	uint64_t number = 0;
	if (!program_is_constant(explorer->program, address) ||
	    memory_read(around->code, address, &number, size) < 0)
		return (struct value){0};
	return value_of_number(number);
}

static enum reaction visit(struct explorer *explorer, struct path *path, const struct event *event)
{
	struct replay *replay = (struct replay *)explorer;
	if (event->kind == EVENT_LOST) {
		replay->is_incomplete = true;
		return END_ALL;
	}
	if (event->kind != EVENT_CALL)
		return GO_ON;
	/* The callee may change any variable. */
	emulation_drop_stores(&path->cpu, 0, UINT64_MAX);
	if (path->cpu.pc == replay->return_address) {
		replay->callee = event->callee->address;
		if (TAKE(replay->has_arrived, true))
			emulation_join(&replay->at_call, &path->cpu, replay->return_address);
		else
			replay->at_call = path->cpu;
	}
	return SKIP_CALL;
}

/* A register's actual value tells that of all others with its unknown. Returns false if the code says that it
 * has another. */
static bool learn(struct emulation *cpu, enum cpu_register which, uint64_t actual)
{
	struct value value = cpu->registers[which];
	if (!value.symbol)
		return !value_is_known(value, sizeof(actual)) || value.number == actual;
	for (enum cpu_register i = 0; i < CPU_REGISTERS; i++)
		if (cpu->registers[i].symbol == value.symbol)
			cpu->registers[i] = value_of_number(cpu->registers[i].number - value.number + actual);
	return true;
}

static bool learn_all(struct emulation *cpu, const struct registers *actual)
{
	for (enum cpu_register i = 0; i < CPU_REGISTERS; i++)
		if (i != CPU_PC && register_known(actual, i) && !learn(cpu, i, actual->value[i]))
			return false;
	return true;
}

/* The registers with which a frame called the function at `callee`. */
struct call {
	struct registers registers;
	uint64_t callee;
};

static struct call replay_call(struct program *program, const struct snapshot_thread *thread,
                               const struct kept_frame *frame, uint64_t awaited, unsigned callers)
{
	const struct kept_stack *kept = thread->kept;
	struct call call = {frame->registers};
	uint64_t start = thread->stack.items[frame->index].native->rule.function_start;
	if (!start || !frame->caller_sp || !frame->index)
		return call;

	struct registers on_entry = {0};
	if (callers && frame + 1 < kept->frames.items + kept->frames.count &&
	    frame[1].index == frame->index + 1) {
		struct call outer = replay_call(program, thread, frame + 1, 0, callers - 1);
		if (outer.callee == start)
			on_entry = outer.registers;
	}
	register_set(&on_entry, CPU_PC, 0);
	register_set(&on_entry, CPU_SP, frame->caller_sp);

	struct replay replay = {
		{{&program->snapshot->target->stable.memory, load_constant, frame->caller_sp},
	         program,
	         TRUST_NOTHING,
	         visit},
		.return_address = frame->registers.value[CPU_PC],
	};
	struct path path = {0};
	emulation_init(&path.cpu, &on_entry, start);
	emulation_enter_call(&path.cpu, &replay.explorer.around, start);
	explore(&replay.explorer, &path, frame->caller_sp);

	if (!replay.has_arrived || replay.is_incomplete || !learn_all(&replay.at_call, &frame->registers))
		return call;
	if (awaited)
		learn(&replay.at_call, cpu_argument_registers[0], awaited);
	for (enum cpu_register i = 0; i < CPU_REGISTERS; i++)
		if (i != CPU_PC && value_is_known(replay.at_call.registers[i], sizeof(uint64_t)))
			register_set(&call.registers, i, replay.at_call.registers[i].number);
	call.callee = replay.callee;
	return call;
}

struct registers replay_registers(struct program *program, const struct snapshot_thread *thread,
                                  const struct kept_frame *frame, uint64_t awaited)
{
	struct registers registers = frame->registers;
	bool lacks_any = false;
	for (const enum cpu_register *each = cpu_preserved_registers; *each != CPU_REGISTERS; each++)
		lacks_any |= !register_known(&registers, *each);
	if (!lacks_any)
		return registers;

	struct call call = replay_call(program, thread, frame, awaited, CALLERS_MAX);
	for (const enum cpu_register *each = cpu_preserved_registers; *each != CPU_REGISTERS; each++)
		if (register_known(&call.registers, *each))
			register_set(&registers, *each, call.registers.value[*each]);
	return registers;
}

uint64_t replay_argument(struct program *program, const struct snapshot_thread *thread,
                         const struct kept_frame *frame, size_t index)
{
	struct call call = replay_call(program, thread, frame, 0, CALLERS_MAX);
	return register_or_zero(&call.registers, cpu_argument_registers[index]);
}

uint64_t replay_fixed_argument(struct program *program, const struct snapshot_thread *thread, size_t index)
{
	if (index + 1 >= thread->stack.count || !thread->stack.items[index].native)
		return 0;
	const struct stack_frame *own = &thread->stack.items[index];
	struct kept_frame frame = {index, registers_at(own->pc, stack_frame_base(thread, own)),
	                           stack_frame_base(thread, own + 1)};
	struct call call = replay_call(program, thread, &frame, 0, 0);
	return register_or_zero(&call.registers, cpu_argument_registers[0]);
}
