#include "paths/atomics.h"

#define CALL_STEPS_MAX 200

struct search {
	struct explorer explorer;
	uint64_t address;                           /* 0 for any */
	bool (*is_such)(const struct write *write); /* NULL for any */
	bool is_found;
	uint64_t found; /* its address, if that is known */
};

static struct value load_nothing(const struct surroundings *around, uint64_t address, unsigned size)
{
	return (struct value){0};
}

static enum reaction visit(struct explorer *explorer, struct path *path, const struct event *event)
{
	struct search *search = (struct search *)explorer;
	const struct write *write = event->kind == EVENT_WRITE ? &event->step->write : NULL;
	if (!write || !write->is_atomic || (search->is_such && !search->is_such(write)))
		return GO_ON;
	search->found = value_address(write->address);
	search->is_found = !search->found || !search->address || search->found == search->address;
	return search->is_found ? END_ALL : GO_ON;
}

static void search_from(struct search *search, struct program *program, const struct registers *registers)
{
	search->explorer = (struct explorer){{&program->snapshot->target->stable.memory, load_nothing},
	                                     program,
	                                     TRUST_NOTHING,
	                                     visit,
	                                     CALL_STEPS_MAX};
	struct path path = {0};
	emulation_init(&path.cpu, registers, 0);
	explore(&search->explorer, &path, 0);
}

bool code_changes_atomically(struct program *program, uint64_t pc, uint64_t address,
                             bool (*is_such)(const struct write *write))
{
	struct search search = {.address = address, is_such};
	struct registers registers = {0};
	register_set(&registers, CPU_PC, pc);
	search_from(&search, program, &registers);
	return search.is_found;
}

uint64_t code_next_atomic_variable(struct snapshot *snapshot, const struct registers *registers)
{
	_cleanup_(program_done) struct program program;
	program_init(&program, snapshot);
	struct search search = {0};
	search_from(&search, &program, registers);
	return search.found;
}
