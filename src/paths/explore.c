#include "paths/explore.h"

#include "base/hash.h"

#define CALL_DEPTH_MAX 12
#define FRAME_STEPS_MAX 4000
#define CALLEE_STEPS_MAX 1000

/* A place where paths meet, and what they agree on. */
struct meeting {
	struct path path;
	bool is_queued;
};

/* One call of one function. */
struct activation {
	struct explorer *explorer;
	unsigned depth;
	uint64_t caller_sp, seed;
	size_t steps_left;
	struct map meetings;
	VECTOR(struct meeting *) queue;
	const struct path *at_call; /* the caller's, with the pc that the call returns to; or NULL */
	struct activation *caller;
	bool is_tail_call;
};

static void run(struct activation *activation, const struct path *start);

static enum reaction tell(struct activation *activation, struct path *path, struct event event)
{
	struct explorer *explorer = activation->explorer;
	event.depth = activation->depth;
	enum reaction reaction = explorer->has_ended ? END_ALL : explorer->visit(explorer, path, &event);
	explorer->has_ended = reaction == END_ALL;
	return reaction;
}

static bool goes_on(struct activation *activation, struct path *path, struct event event)
{
	return tell(activation, path, event) < END_PATH;
}

/* Queues the path, unless one before it has been there with no more knowledge. */
static void arrive(struct activation *activation, const struct path *path)
{
	uint64_t key = hash_number(activation->seed, path->cpu.pc);
	key = hash_number(key, 2 * path->phase + (path->noted.width != 0));
	struct meeting *meeting;
	bool has_news = true;
	if (MAP_RECALL(&activation->meetings, key, meeting)) {
		has_news = emulation_join(&meeting->path.cpu, &path->cpu, key);
		has_news |= value_join(&meeting->path.noted, path->noted, key - 1);
	} else {
		meeting->path = *path;
	}
	if (has_news && !TAKE(meeting->is_queued, true))
		VECTOR_ADD(&activation->queue, meeting);
}

static void forget_results(struct emulation *cpu, uint64_t seed)
{
	cpu->flags = value_unknown(seed);
	for (enum cpu_register i = 0; i < CPU_REGISTERS; i++)
		cpu->registers[i] = value_unknown(hash_number(seed, i));
}

static void finish(struct activation *activation, struct path *path);

/* Puts the path back where the call was made. Returns false if it does not go on there. */
static bool resume(struct activation *caller, struct path *path, const struct path *at_call,
                   bool is_tail_call)
{
	struct emulation *cpu = &path->cpu;
	cpu->pc = at_call->cpu.pc;
	for (const enum cpu_register *kept = cpu_preserved_registers; *kept != CPU_REGISTERS; kept++)
		cpu->registers[*kept] = at_call->cpu.registers[*kept];
	uint64_t sp = value_address(cpu->registers[CPU_SP]);
	emulation_drop_stores(cpu, sp - MIN(sp, MIB), sp);
	if (is_tail_call) {
		finish(caller, path);
		return false;
	}
	/* A call that is the last of its function does not return. */
	if (function_holds(program_function_at(caller->explorer->program, cpu->pc - 1), cpu->pc))
		return true;
	tell(caller, path, (struct event){EVENT_FAILURE});
	return false;
}

/* The function returns. */
static void finish(struct activation *activation, struct path *path)
{
	if (!activation->caller)
		tell(activation, path, (struct event){EVENT_RETURN});
	else if (resume(activation->caller, path, activation->at_call, activation->is_tail_call))
		arrive(activation->caller, path);
}

static void lose(struct activation *activation, struct path *path)
{
	if (!goes_on(activation, path, (struct event){EVENT_LOST}) || !activation->caller)
		return;
	forget_results(&path->cpu, activation->seed);
	finish(activation, path);
}

static void enter(struct activation *caller, const struct path *at_call, uint64_t function, bool is_tail_call)
{
	struct activation callee = {
		.explorer = caller->explorer,
		.depth = caller->depth + 1,
		.caller_sp = value_address(at_call->cpu.registers[CPU_SP]),
		.seed = hash_number(caller->seed, at_call->cpu.pc),
		.steps_left = CALLEE_STEPS_MAX,
		.at_call = at_call,
		.caller = caller,
		.is_tail_call = is_tail_call,
	};
	if (!caller->depth)
		caller->explorer->call_steps_left = caller->explorer->call_steps;
	struct path start = *at_call;
	emulation_enter_call(&start.cpu, &caller->explorer->around, function);
	run(&callee, &start);
}

/* Returns true if the path goes on at once, since the call is not followed. */
static bool call(struct activation *activation, struct path *path, const struct step *step, bool is_tail_call)
{
	struct callee callee =
		program_callee(activation->explorer->program, value_address(step->target), step->slot);
	enum reaction reaction =
		tell(activation, path, (struct event){EVENT_CALL, .step = step, .callee = &callee});
	if (reaction >= END_PATH)
		return false;
	if (callee.kind == CALLEE_FAILS || callee.kind == CALLEE_LEAVES) {
		tell(activation, path,
		     (struct event){callee.kind == CALLEE_FAILS ? EVENT_FAILURE : EVENT_LEAVE});
		return false;
	}
	if (reaction != SKIP_CALL && callee.kind == CALLEE_APPLICATION &&
	    activation->depth < CALL_DEPTH_MAX) {
		enter(activation, path, callee.address, is_tail_call);
		return false;
	}
	if (reaction != SKIP_CALL && callee.kind != CALLEE_RUNTIME &&
	    !goes_on(activation, path, (struct event){EVENT_UNSEEN_CALL, .callee = &callee}))
		return false;
	struct path at_call = *path;
	forget_results(&path->cpu, hash_number(activation->seed, path->cpu.pc));
	return resume(activation, path, &at_call, is_tail_call);
}

static bool is_decided(enum trust trust, struct value condition)
{
	return trust != TRUST_NOTHING && !condition.symbol && (trust == TRUST_MEMORY || !condition.source);
}

static void jump(struct activation *activation, struct path *path, const struct step *step)
{
	uint64_t from = path->cpu.pc - 1, target = value_address(step->target);
	if (!target) {
		lose(activation, path);
		return;
	}
	bool stays = function_holds(program_function_at(activation->explorer->program, from), target);
	if (!stays && activation->caller_sp == emulation_caller_sp(&path->cpu)) {
		call(activation, path, step, true);
		return;
	}
	/* A switch has other cases than the one that its variable now picks. */
	if (step->is_computed && !is_decided(activation->explorer->trust, step->target)) {
		lose(activation, path);
		return;
	}
	path->cpu.pc = target;
	if (!stays || target > from || goes_on(activation, path, (struct event){EVENT_LOOP}))
		arrive(activation, path);
}

static void branch(struct activation *activation, struct path *path, const struct step *step)
{
	if (!goes_on(activation, path, (struct event){EVENT_BRANCH, .step = step}))
		return;
	bool decided = is_decided(activation->explorer->trust, step->condition);
	if (!decided || !step->condition.number)
		arrive(activation, path);
	if (!decided || step->condition.number)
		jump(activation, path, step);
}

static bool take_step(struct activation *activation)
{
	struct explorer *explorer = activation->explorer;
	if (!activation->steps_left || (activation->depth && !explorer->call_steps_left) ||
	    !explorer->program->steps_left)
		return false;
	activation->steps_left--;
	explorer->call_steps_left -= activation->depth > 0;
	explorer->program->steps_left--;
	return true;
}

/* Carries out one instruction. Returns false if the path has ended, or was queued. */
static bool advance(struct activation *activation, struct path *path)
{
	struct surroundings *around = &activation->explorer->around;
	around->seed = activation->seed;
	if (activation->explorer->tells_steps && !goes_on(activation, path, (struct event){EVENT_STEP}))
		return false;
	struct step step =
		take_step(activation) ? emulation_step(&path->cpu, around) : (struct step){STEP_UNKNOWN};
	if (step.write.kind && !goes_on(activation, path, (struct event){EVENT_WRITE, .step = &step}))
		return false;
	switch (step.kind) {
	case STEP_ON:
		return true;
	case STEP_SYSTEM_CALL:
		return goes_on(activation, path, (struct event){EVENT_SYSTEM_CALL});
	case STEP_CALL:
		return call(activation, path, &step, false);
	case STEP_BRANCH:
		branch(activation, path, &step);
		break;
	case STEP_JUMP:
		jump(activation, path, &step);
		break;
	case STEP_RETURN:
		finish(activation, path);
		break;
	case STEP_TRAP:
		tell(activation, path, (struct event){EVENT_FAILURE});
		break;
	case STEP_UNKNOWN:
		lose(activation, path);
		break;
	}
	return false;
}

static void run(struct activation *activation, const struct path *start)
{
	arrive(activation, start);
	for (size_t i = 0; i < activation->queue.count && !activation->explorer->has_ended; i++) {
		struct meeting *meeting = activation->queue.items[i];
		struct path path = meeting->path;
		meeting->is_queued = false;
		while (advance(activation, &path))
			continue;
	}
	free(activation->queue.items);
	map_done(&activation->meetings);
}

void explore(struct explorer *explorer, const struct path *start, uint64_t caller_sp)
{
	struct activation activation = {explorer, 0, caller_sp, start->cpu.pc, FRAME_STEPS_MAX};
	explorer->has_ended = false;
	run(&activation, start);
}
