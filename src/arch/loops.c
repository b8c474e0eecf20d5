/* The shape of the loop that a running thread is in. */
#include "arch/outline.h"

#include "base/map.h"
#include "base/vector.h"

#define CLOSED_LOOP_INSTRUCTIONS_MAX 64
#define INSTRUCTIONS_AHEAD_MAX 1024

struct trace {
	struct closed_loop loop;
	bool has_variable;
	int64_t variable;
};

/* Returns false if the instruction does more than a closed loop may. */
static bool add_work(struct trace *trace, const struct outline *instruction)
{
	trace->loop.work = MAX(trace->loop.work, instruction->work);
	if (instruction->has_variable && !TAKE(trace->has_variable, true))
		trace->variable = instruction->variable;
	return !instruction->does_more &&
	       (!instruction->has_variable || trace->variable == instruction->variable);
}

bool code_is_closed_loop(struct memory *code, uint64_t pc, struct closed_loop *ret)
{
	struct trace trace = {0};
	struct outline instruction;
	uint64_t at = pc;
	for (int i = 0; i < CLOSED_LOOP_INSTRUCTIONS_MAX && outline_read(code, at, &instruction); i++) {
		enum flow flow = instruction.flow;
		if (flow == FLOW_POLL)
			trace.loop.poll = at;
		else if (flow != FLOW_JUMP && (flow != FLOW_ON || !add_work(&trace, &instruction)))
			return false;
		at = flow == FLOW_JUMP ? instruction.target : instruction.next;
		if (at == pc) {
			*ret = trace.loop;
			return true;
		}
	}
	return false;
}

size_t code_stops_ahead(struct memory *code, const struct routine *routine, uint64_t pc, uint64_t *stops,
                        size_t stops_max)
{
	_cleanup_(vector_done) VECTOR(uint64_t) queue = {0};
	_cleanup_(map_done) struct map visited = {0};
	size_t count = 0;
	VECTOR_ADD(&queue, pc);
	for (size_t i = 0; i < MIN(queue.count, INSTRUCTIONS_AHEAD_MAX) && count < stops_max; i++) {
		uint64_t at = queue.items[i];
		struct outline instruction;
		if (at < routine->start || at >= routine->end || map_get(&visited, at) ||
		    !outline_read(code, at, &instruction))
			continue;
		map_put(&visited, at, &visited);

		enum flow flow = instruction.flow;
		if (flow == FLOW_POLL || flow == FLOW_CALL)
			stops[count++] = flow == FLOW_POLL ? at : instruction.next;
		if (flow == FLOW_BRANCH || flow == FLOW_JUMP)
			VECTOR_ADD(&queue, instruction.target);
		if (flow != FLOW_JUMP && flow != FLOW_COMPUTED_JUMP && flow != FLOW_RETURN &&
		    flow != FLOW_TRAP)
			VECTOR_ADD(&queue, instruction.next);
	}
	return count;
}
