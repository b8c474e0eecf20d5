#include "paths/atomics.h"

#define CALL_STEPS_MAX 200

struct search {
	struct explorer explorer;
	uint64_t address;
	bool (*is_such)(const struct write *write);
	bool is_found;
};

static struct value load_nothing(const struct surroundings *around, uint64_t address, unsigned size)
{
	return (struct value){0};
}

static enum reaction visit(struct explorer *explorer, struct path *path, const struct event *event)
{
	struct search *search = (struct search *)explorer;
	const struct write *write = event->kind == EVENT_WRITE ? &event->step->write : NULL;
	if (write && write->is_atomic && search->is_such(write))
		search->is_found = !value_address(write->address) || write->address.number == search->address;
	return search->is_found ? END_ALL : GO_ON;
}

bool code_changes_atomically(struct program *program, uint64_t pc, uint64_t address,
                             bool (*is_such)(const struct write *write))
{
	struct search search = {{{&program->snapshot->target->stable.memory, load_nothing},
	                         program,
	                         TRUST_NOTHING,
	                         visit,
	                         CALL_STEPS_MAX},
	                        address,
	                        is_such};
	struct registers registers = {0};
	struct path path = {0};
	register_set(&registers, CPU_PC, pc);
	emulation_init(&path.cpu, &registers, 0);
	explore(&search.explorer, &path, 0);
	return search.is_found;
}
