#include "stack/call-sites-aarch64.h"

#include "arch/aarch64/machine-code.h"
#include "base/hash.h"

#define FUNCTION_SIZE_MAX (32 * KIB)
#define FAMILY_MAX 16

struct function {
	uint64_t start, end;    /* both 0 if no table covers it */
	VECTOR(uint64_t) exits; /* where it jumps to: its tail calls, and its parts that lie elsewhere */
};

/* A function, and those that it can become by jumps. */
struct family {
	const struct function *items[FAMILY_MAX];
	size_t count;
};

static struct unwind_rule rule_at(struct snapshot *snapshot, uint64_t address, struct arena *arena)
{
	const struct module *module = modules_find(&snapshot->modules, address);
	if (!module)
		return (struct unwind_rule){0};
	return unwinder_find_rule(snapshot->unwinder, &snapshot->target->stable.memory, module, address,
	                          arena);
}

static const struct function *function_at(struct snapshot *snapshot, uint64_t address)
{
	struct function *function = map_get(&snapshot->functions, address);
	if (function)
		return function;

	_cleanup_(arena_done) struct arena scratch = {0};
	struct unwind_rule rule = rule_at(snapshot, address, &scratch);
	function = ARENA_NEW(&snapshot->arena, struct function);
	function->start = rule.function_start;
	function->end = MIN(rule.function_end, rule.function_start + FUNCTION_SIZE_MAX);

	_cleanup_(vector_done) VECTOR(uint64_t) exits = {0};
	for (uint64_t at = function->start; at < function->end; at += CPU_INSTRUCTION_SIZE) {
		uint64_t target = code_jump_at(&snapshot->target->stable.memory, at);
		if (target && (target < rule.function_start || target >= rule.function_end))
			VECTOR_ADD(&exits, target);
	}
	ARENA_KEEP(&snapshot->arena, function->exits, exits);
	map_put(&snapshot->functions, address, function);
	return function;
}

static bool family_has(const struct family *family, uint64_t start)
{
	FOREACH (member, *family)
		if ((*member)->start == start)
			return true;
	return false;
}

static void find_family(struct snapshot *snapshot, uint64_t address, struct family *family)
{
	*family = (struct family){{function_at(snapshot, address)}, 1};
	for (size_t i = 0; i < family->count; i++)
		FOREACH (target, family->items[i]->exits) {
			const struct function *next = function_at(snapshot, *target);
			if (family->count < FAMILY_MAX && !family_has(family, next->start))
				family->items[family->count++] = next;
		}
}

bool function_can_become(struct snapshot *snapshot, uint64_t address, uint64_t callee)
{
	struct family family;
	find_family(snapshot, address, &family);
	return family_has(&family, callee);
}

static void add_calls(struct snapshot *snapshot, const struct function *function, uint64_t callee,
                      struct call_sites *sites)
{
	for (uint64_t at = function->start; at < function->end; at += CPU_INSTRUCTION_SIZE) {
		uint64_t next = at + CPU_INSTRUCTION_SIZE, called;
		if (code_call_before(&snapshot->target->stable.memory, next, &called) != CALL_DIRECT ||
		    !function_can_become(snapshot, called, callee))
			continue;
		struct unwind_rule rule = rule_at(snapshot, at, &snapshot->arena);
		if (rule.state)
			VECTOR_ADD(sites, (struct call_site){next, rule});
	}
}

const struct call_sites *function_calls_to(struct snapshot *snapshot, uint64_t address, uint64_t callee)
{
	/* No address has the top bit, so this is the key of no function. */
	uint64_t key = hash_number(hash_number(HASH_START, address), callee) | UINT64_C(1) << 63;
	struct call_sites *kept = map_get(&snapshot->functions, key);
	if (kept)
		return kept;

	struct family family;
	_cleanup_(vector_done) struct call_sites sites = {0};
	find_family(snapshot, address, &family);
	FOREACH (member, family)
		add_calls(snapshot, *member, callee, &sites);
	kept = ARENA_NEW(&snapshot->arena, struct call_sites);
	ARENA_KEEP(&snapshot->arena, *kept, sites);
	map_put(&snapshot->functions, key, kept);
	return kept;
}
