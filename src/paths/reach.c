#include "paths/reach.h"

#include "arch/arch.h"
#include "base/hash.h"
#include "paths/thread-code.h"

#define FUNCTION_STEPS_MAX 8000
#define FUNCTIONS_MAX 400

VECTOR_TYPE(number_vector, uint64_t);

/* What one function does by itself. */
struct facts {
	bool takes, releases;
	struct {
		uint64_t *items;
		size_t count;
	} callees, pointers; /* those that it takes as locks, or passes on first */
};

struct sweep {
	struct surroundings around;
	struct program *program;
	const struct sought_lock *lock;
	struct function_range range;
	struct facts facts;
	struct number_vector callees, pointers;
	uint64_t last_known[CPU_REGISTERS];
};

static struct value load(const struct surroundings *around, uint64_t address, unsigned size)
{
	struct memory *memory = &((const struct sweep *)around)->program->snapshot->target->recent.memory;
	uint64_t number = 0;
	return memory_read(memory, address, &number, size) < 0 ? (struct value){0} : value_of_number(number);
}

static bool is_call(const struct sweep *sweep, const struct step *step)
{
	uint64_t target = value_address(step->target);
	if (step->kind == STEP_CALL || (target && !function_holds(sweep->range, target)))
		return true;
	/* Without an unwind table a function has no known bounds. A jump to one with a name leaves it. */
	return !sweep->range.start && step->kind == STEP_JUMP &&
	       program_callee(sweep->program, target, step->slot).name;
}

static void note_step(struct sweep *sweep, const struct path *path, const struct step *step)
{
	uint64_t target = value_address(step->target);
	bool calls = is_call(sweep, step);
	/* Half of all functions store a 0 somewhere, which is no sign of a lock. */
	if (!calls && !step->write.is_atomic)
		return;
	struct callee callee =
		calls ? program_callee(sweep->program, target, step->slot) : (struct callee){0};
	struct lock_use use = lock_use_in(
		sweep->lock, path, &(struct event){calls ? EVENT_CALL : EVENT_WRITE, 0, step, &callee});
	sweep->facts.takes |= use.kind == USE_TAKES;
	sweep->facts.releases |= use.kind == USE_RELEASES;
	bool enters = !use.kind && callee.kind == CALLEE_APPLICATION;
	if (enters)
		VECTOR_ADD(&sweep->callees, callee.address);
	uint64_t pointer =
		value_address(enters ? path->cpu.registers[cpu_argument_registers[0]] : use.address);
	if (pointer && (enters || use.kind == USE_TAKES))
		VECTOR_ADD(&sweep->pointers, pointer);
}

/* What follows a return is reached from before the registers were restored, and AArch64 code keeps half of a
 * variable's address in one. */
static void recall_registers(struct sweep *sweep, struct emulation *cpu, const struct step *step)
{
	for (const enum cpu_register *each = cpu_preserved_registers; *each != CPU_REGISTERS; each++) {
		if (value_address(cpu->registers[*each]))
			sweep->last_known[*each] = cpu->registers[*each].number;
		else if (sweep->last_known[*each] && (step->kind == STEP_RETURN || step->kind == STEP_JUMP))
			cpu->registers[*each] = value_of_number(sweep->last_known[*each]);
	}
}

/* It reads from the first byte to the last, and so sees every case of a switch. */
static struct facts read_facts(struct program *program, uint64_t function, const struct sought_lock *lock)
{
	struct sweep sweep = {{&program->snapshot->target->stable.memory, load},
	                      program,
	                      lock,
	                      program_function_at(program, function)};
	struct path path = {0};
	struct registers at = {0};
	register_set(&at, CPU_PC, function);
	emulation_init(&path.cpu, &at, 0);
	for (size_t i = 0; i < FUNCTION_STEPS_MAX && program->steps_left && path.cpu.pc < sweep.range.end;
	     i++) {
		program->steps_left--;
		struct step step = emulation_step(&path.cpu, &sweep.around);
		if (step.kind == STEP_UNKNOWN)
			break;
		note_step(&sweep, &path, &step);
		recall_registers(&sweep, &path.cpu, &step);
	}
	ARENA_KEEP(&program->arena, sweep.facts.callees, sweep.callees);
	ARENA_KEEP(&program->arena, sweep.facts.pointers, sweep.pointers);
	free(sweep.callees.items);
	free(sweep.pointers.items);
	return sweep.facts;
}

static const struct facts *facts_of(struct program *program, uint64_t function,
                                    const struct sought_lock *lock)
{
	struct facts *facts;
	if (!MAP_RECALL(&program->facts, lock_family_key(lock, function), facts))
		*facts = read_facts(program, function, lock);
	return facts;
}

static struct reach gather(struct program *program, uint64_t function, const struct sought_lock *lock)
{
	_cleanup_(vector_done) struct number_vector queue = {0};
	_cleanup_(map_done) struct map seen = {0};
	struct reach reach = {0};
	VECTOR_ADD(&queue, function);
	for (size_t i = 0; i < MIN(queue.count, FUNCTIONS_MAX) && program->steps_left; i++) {
		const struct facts *facts = facts_of(program, queue.items[i], lock);
		program->steps_left -= MIN(program->steps_left, facts->pointers.count + facts->callees.count);
		reach.takes |= facts->takes;
		reach.releases |= facts->releases;
		FOREACH (pointer, facts->pointers)
			reach.names_it |= points_to_object_of(*pointer, lock->address);
		FOREACH (callee, facts->callees) {
			if (!map_get(&seen, *callee))
				VECTOR_ADD(&queue, *callee);
			map_put(&seen, *callee, &seen);
		}
	}
	reach.takes |= queue.count > FUNCTIONS_MAX;
	return reach;
}

struct reach function_reach(struct program *program, uint64_t function, const struct sought_lock *lock)
{
	struct reach *reach;
	if (!MAP_RECALL(&program->reaches, hash_number(lock_family_key(lock, function), lock->address),
	                reach))
		*reach = gather(program, function, lock);
	return *reach;
}
