#include "stack/call-sites-aarch64.h"

#include "arch/aarch64/machine-code.h"
#include "base/hash.h"
#include "native/find-rule.h"

#define FUNCTION_SIZE_MAX (32 * KIB)
#define MAPPING_SIZE_MAX (4 * MIB)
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

struct unwind_rule call_rule_at(struct snapshot *snapshot, uint64_t address, struct arena *arena)
{
	struct module *module = modules_find(&snapshot->modules, address);
	if (!module)
		return (struct unwind_rule){0};
	return module_find_rule(&snapshot->modules, snapshot->unwinder, module, address, arena);
}

static const struct function *function_at(struct snapshot *snapshot, uint64_t address)
{
	struct function *function;
	if (MAP_RECALL(&snapshot->functions, address, function))
		return function;

	_cleanup_(arena_done) struct arena scratch = {0};
	struct unwind_rule rule = call_rule_at(snapshot, address, &scratch);
	function->start = rule.function_start;
	function->end = MIN(rule.function_end, rule.function_start + FUNCTION_SIZE_MAX);

	_cleanup_(vector_done) VECTOR(uint64_t) exits = {0};
	for (uint64_t at = function->start; at < function->end; at += CPU_INSTRUCTION_SIZE) {
		uint64_t target = code_jump_at(&snapshot->target->stable.memory, at);
		if (target && (target < rule.function_start || target >= rule.function_end))
			VECTOR_ADD(&exits, target);
	}
	ARENA_KEEP(&snapshot->arena, function->exits, exits);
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

/* 0 unless the instruction is a direct call. */
static uint64_t called_from(struct snapshot *snapshot, uint64_t at)
{
	uint64_t called;
	enum call_kind kind =
		code_call_before(&snapshot->target->stable.memory, at + CPU_INSTRUCTION_SIZE, &called);
	return kind == CALL_DIRECT ? called : 0;
}

static void add_site(struct snapshot *snapshot, uint64_t at, struct call_sites *sites)
{
	struct unwind_rule rule = call_rule_at(snapshot, at, &snapshot->arena);
	if (rule.state)
		VECTOR_ADD(sites, (struct call_site){at + CPU_INSTRUCTION_SIZE, rule});
}

/* No address has the top bit, so this is the key of no function. */
static uint64_t key_of(uint64_t place, uint64_t callee)
{
	return hash_number(hash_number(HASH_START, place), callee) | UINT64_C(1) << 63;
}

const struct call_sites *function_calls_to(struct snapshot *snapshot, uint64_t address, uint64_t callee)
{
	struct call_sites *kept;
	if (MAP_RECALL(&snapshot->functions, key_of(address, callee), kept))
		return kept;

	struct family family;
	_cleanup_(vector_done) struct call_sites sites = {0};
	find_family(snapshot, address, &family);
	FOREACH (member, family)
		for (uint64_t at = (*member)->start; at < (*member)->end; at += CPU_INSTRUCTION_SIZE) {
			uint64_t called = called_from(snapshot, at);
			if (called && function_can_become(snapshot, called, callee))
				add_site(snapshot, at, &sites);
		}
	ARENA_KEEP(&snapshot->arena, *kept, sites);
	return kept;
}

const struct call_sites *mapping_calls_to(struct snapshot *snapshot, uint64_t address, uint64_t callee)
{
	const struct mapping *mapping = maps_find(&snapshot->target->maps, address);
	uint64_t start = mapping ? mapping->start : 0, end = mapping ? mapping->end : 0;
	struct call_sites *kept;
	if (MAP_RECALL(&snapshot->functions, key_of(~start, callee), kept))
		return kept;

	_cleanup_(vector_done) struct call_sites sites = {0};
	for (uint64_t at = start; at < end && end - start <= MAPPING_SIZE_MAX; at += CPU_INSTRUCTION_SIZE)
		if (called_from(snapshot, at) == callee)
			add_site(snapshot, at, &sites);
	ARENA_KEEP(&snapshot->arena, *kept, sites);
	return kept;
}
