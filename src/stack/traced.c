#include "stack/traced.h"

#include "arch/arch.h"
#include "arch/step.h"
#include "base/hash.h"
#include "base/map.h"

#define STEPS_MAX 4000
#define CALLS_MAX 128
/* That of a function which makes calls, with its return address. */
#define FRAME_SIZE_MIN 16

/* Each register starts with a number that is far from the others', and a word that is loaded relative to one
 * is its own address with a mark. So any number at the return tells where it came from. */
#define REGISTER_SPACING (UINT64_C(1) << 40)
#define OFFSET_MAX ((int64_t)(16 * MIB))
#define MARK_LOADED (UINT64_C(1) << 46)

struct path {
	struct emulation cpu;
	uint64_t highest_call; /* the stack pointer at a call that it has passed over; or 0 */
	enum step_kind last_step;
	uint64_t called, first_argument; /* of its last call; or 0 */
};

struct search {
	struct surroundings around;
	VECTOR(struct path) queue;
	struct map visited;
	size_t steps;
};

static uint64_t first_value(enum cpu_register which)
{
	return (which + 1) * REGISTER_SPACING;
}

static struct origin origin_of(uint64_t number)
{
	uint64_t place = number & ~MARK_LOADED, base = (place + OFFSET_MAX) / REGISTER_SPACING - 1;
	if (base >= CPU_REGISTERS || (int64_t)(place - first_value(base)) > OFFSET_MAX)
		return (struct origin){0};
	return (struct origin){true, number & MARK_LOADED, base, (int64_t)(place - first_value(base))};
}

static struct value load_marked(const struct surroundings *around, uint64_t address, unsigned size)
{
	struct origin origin = origin_of(address);
	return origin.is_known && !origin.is_loaded && size == sizeof(address)
	               ? value_of_number(address | MARK_LOADED)
	               : value_unknown(address);
}

static int read_marked(struct memory *memory, uint64_t address, void *buffer, size_t size)
{
	uint64_t word = value_address(load_marked(NULL, address, size));
	memcpy(buffer, &word, MIN(size, sizeof(word)));
	return word ? 0 : -EFAULT;
}

static bool is_near_first_sp(uint64_t number)
{
	struct origin origin = origin_of(number);
	return origin.is_known && !origin.is_loaded && origin.base == CPU_SP;
}

static void pass_over_call(struct path *path)
{
	struct emulation *cpu = &path->cpu;
	struct value kept[CPU_REGISTERS];
	memcpy(kept, cpu->registers, sizeof(kept));
	for (enum cpu_register i = 0; i < CPU_REGISTERS; i++)
		cpu->registers[i] = value_unknown(hash_number(cpu->pc, i));
	for (const enum cpu_register *each = cpu_preserved_registers; *each != CPU_REGISTERS; each++)
		cpu->registers[*each] = kept[*each];
	uint64_t sp = value_address(kept[CPU_SP]);
	if (is_near_first_sp(sp))
		path->highest_call = MAX(path->highest_call, sp);
}

/* After a call that never returns, a path strays into whatever lies next. That code takes down no more than
 * its own frame, and so returns with the first one still on the stack. */
static bool read_return(const struct path *path, struct traced_rule *ret)
{
	struct registers caller = {0};
	for (enum cpu_register i = 0; i < CPU_REGISTERS; i++)
		if (value_address(path->cpu.registers[i]))
			register_set(&caller, i, path->cpu.registers[i].number);
	if (!register_known(&caller, CPU_SP) || !registers_undo_call(&(struct memory){read_marked}, &caller))
		return false;
	uint64_t sp = caller.value[CPU_SP];
	if (is_near_first_sp(sp) && sp < path->highest_call + FRAME_SIZE_MIN)
		return false;

	*ret = (struct traced_rule){0};
	for (const enum cpu_register *each = cpu_preserved_registers; *each != CPU_REGISTERS; each++)
		ret->of[*each] = origin_of(register_or_zero(&caller, *each));
	ret->of[CPU_PC] = origin_of(register_or_zero(&caller, CPU_PC));
	return ret->of[CPU_PC].is_known && ret->of[CPU_SP].is_known;
}

static void go_on_at(struct search *search, const struct path *path, uint64_t pc)
{
	uint64_t key = hash_number(hash_number(HASH_START, pc), value_address(path->cpu.registers[CPU_SP]));
	if (!pc || map_get(&search->visited, key))
		return;
	map_put(&search->visited, key, search);
	VECTOR_ADD(&search->queue, *path)->cpu.pc = pc;
}

/* Follows it to its next fork or call. Returns true if it leaves the function instead. */
static bool follow(struct search *search, struct path *path)
{
	struct step step;
	do
		step = search->steps++ < STEPS_MAX ? emulation_step(&path->cpu, &search->around)
		                                   : (struct step){STEP_UNKNOWN};
	while (step.kind == STEP_ON);

	path->last_step = step.kind;
	if (step.kind == STEP_CALL) {
		path->called = value_address(step.target);
		path->first_argument = value_address(path->cpu.registers[CPU_FIRST_ARGUMENT]);
		pass_over_call(path);
	}
	if (step.kind == STEP_CALL || step.kind == STEP_SYSTEM_CALL || step.kind == STEP_BRANCH)
		go_on_at(search, path, path->cpu.pc);
	if ((step.kind == STEP_JUMP || step.kind == STEP_BRANCH) && !step.is_computed)
		go_on_at(search, path, value_address(step.target));
	/* A jump through a fixed slot is a tail call. */
	return step.kind == STEP_RETURN || (step.kind == STEP_JUMP && step.slot);
}

static void search_begin(struct search *search, struct memory *code, uint64_t pc, bool is_return_address)
{
	struct registers registers = {0};
	for (enum cpu_register i = 0; i < CPU_REGISTERS; i++)
		register_set(&registers, i, first_value(i));
	struct path path = {0};
	emulation_init(&path.cpu, &registers, pc);
	if (is_return_address)
		pass_over_call(&path);
	*search = (struct search){{code, load_marked, first_value(CPU_SP) + OFFSET_MAX}};
	go_on_at(search, &path, pc);
}

static void search_done(struct search *search)
{
	free(search->queue.items);
	map_done(&search->visited);
}

const struct traced_rule *traced_rule_find(struct memory *code, uint64_t pc, bool is_return_address,
                                           struct arena *arena)
{
	_cleanup_(search_done) struct search search;
	search_begin(&search, code, pc, is_return_address);
	for (size_t i = 0; i < search.queue.count; i++) {
		struct path path = search.queue.items[i];
		struct traced_rule rule;
		if (follow(&search, &path) && read_return(&path, &rule))
			return arena_copy(arena, &rule, 1, sizeof(rule));
	}
	return NULL;
}

/* Where the path now has something that lay at `first` when it began. */
static struct origin moved_to(const struct emulation *cpu, struct origin first)
{
	uint64_t sp = cpu->registers[CPU_SP].number, value = first_value(first.base);
	if (first.base == CPU_SP)
		return (struct origin){true, first.is_loaded, CPU_SP, (int64_t)(value - sp) + first.offset};
	if (value_address(cpu->registers[first.base]) == value)
		return first;
	for (const struct emulated_store *store = cpu->stores; store < cpu->stores + cpu->store_count;
	     store++)
		if (store->is_on_stack && value_address(store->value) == value)
			return (struct origin){true, true, CPU_SP, (int64_t)(store->address - sp)};
	return (struct origin){0};
}

const struct traced_rule *traced_rule_from_start(struct memory *code, uint64_t function,
                                                 uint64_t return_address, struct arena *arena)
{
	_cleanup_(search_done) struct search search;
	struct traced_rule rule;
	uint64_t called;
	search_begin(&search, code, function, false);
	/* Code that starts a thread calls through a pointer, and may have changed stacks. */
	if (!search.queue.count || !read_return(search.queue.items, &rule) ||
	    code_call_before(code, return_address, &called) != CALL_DIRECT)
		return NULL;
	for (size_t i = 0; i < search.queue.count; i++) {
		struct path path = search.queue.items[i];
		if (path.cpu.pc != return_address || path.last_step != STEP_CALL) {
			follow(&search, &path);
			continue;
		}
		if (!is_near_first_sp(value_address(path.cpu.registers[CPU_SP])))
			return NULL;
		for (enum cpu_register each = 0; each < CPU_REGISTERS; each++)
			if (rule.of[each].is_known)
				rule.of[each] = moved_to(&path.cpu, rule.of[each]);
		return rule.of[CPU_PC].is_loaded ? arena_copy(arena, &rule, 1, sizeof(rule)) : NULL;
	}
	return NULL;
}

/* Returns false unless the code after the call takes down the very frame that the path has built. */
static bool add_call(struct memory *code, const struct path *path, struct traced_calls *calls)
{
	_cleanup_(arena_done) struct arena scratch = {0};
	const struct traced_rule *rule =
		traced_rule_find(code, path->cpu.pc, path->last_step == STEP_CALL, &scratch);
	uint64_t sp = value_address(path->cpu.registers[CPU_SP]), target = 0;
	if (!rule || rule->of[CPU_SP].base != CPU_SP || sp + rule->of[CPU_SP].offset != first_value(CPU_SP))
		return false;
	code_call_before(code, path->cpu.pc, &target);
	VECTOR_ADD(calls,
	           (struct traced_call){path->cpu.pc, target, rule->of[CPU_SP].offset, rule->of[CPU_PC]});
	return true;
}

void traced_calls_find(struct memory *code, uint64_t function, struct traced_calls *calls)
{
	_cleanup_(search_done) struct search search;
	search_begin(&search, code, function, false);
	for (size_t i = 0; i < search.queue.count && calls->count < CALLS_MAX; i++) {
		struct path path = search.queue.items[i];
		bool follows_call = path.last_step == STEP_CALL || path.last_step == STEP_SYSTEM_CALL;
		if (!follows_call || add_call(code, &path, calls))
			follow(&search, &path);
	}
}

static bool read_origin(struct origin origin, struct memory *stack, const struct registers *registers,
                        uint64_t *ret)
{
	if (!origin.is_known || !register_known(registers, origin.base))
		return false;
	*ret = registers->value[origin.base] + origin.offset;
	return !origin.is_loaded || memory_read(stack, *ret, ret, sizeof(*ret)) >= 0;
}

uint64_t traced_next_argument(struct memory *code, struct memory *stack, const struct registers *frame,
                              uint64_t function)
{
	_cleanup_(search_done) struct search search;
	search_begin(&search, code, frame->value[CPU_PC], true);
	for (size_t i = 0; function && i < search.queue.count; i++) {
		struct path path = search.queue.items[i];
		uint64_t value;
		follow(&search, &path);
		if (path.called == function)
			return read_origin(origin_of(path.first_argument), stack, frame, &value) ? value : 0;
	}
	return 0;
}

struct registers traced_rule_apply(const struct traced_rule *rule, struct memory *stack,
                                   const struct registers *registers)
{
	struct registers caller = {0};
	uint64_t value;
	for (enum cpu_register i = 0; i < CPU_REGISTERS; i++)
		if (read_origin(rule->of[i], stack, registers, &value))
			register_set(&caller, i, value);
	return caller;
}

bool traced_rule_step(const struct traced_rule *rule, struct memory *code, struct memory *stack,
                      struct registers *registers)
{
	struct registers caller = traced_rule_apply(rule, stack, registers);
	uint64_t pc = cpu_plain_address(register_or_zero(&caller, CPU_PC)), called;
	register_set(&caller, CPU_PC, pc);
	if (register_or_zero(&caller, CPU_SP) < registers->value[CPU_SP] ||
	    (code_call_before(code, pc, &called) == CALL_NONE && !code_is_signal_return(code, pc)))
		return false;
	*registers = caller;
	return true;
}
