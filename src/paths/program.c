#include "paths/program.h"

#include "arch/arch.h"
#include "base/text.h"
#include "native/find-rule.h"
#include "native/image.h"

/* About a second of work. */
#define STEPS_MAX 2000000

void program_init(struct program *program, struct snapshot *snapshot)
{
	*program = (struct program){snapshot, STEPS_MAX};
}

void program_done(struct program *program)
{
	map_done(&program->callees);
	map_done(&program->functions);
	map_done(&program->facts);
	map_done(&program->reaches);
	arena_done(&program->arena);
}

static bool fails(const char *name)
{
	return equals_any(name, STRINGS("abort", "__assert_fail", "__stack_chk_fail", "__cxa_throw",
	                                "__cxa_rethrow", "_Unwind_Resume", "_ZSt9terminatev")) ||
	       (starts_with(name, "_ZSt") && contains(name, "__throw_")) ||
	       contains_any(name, STRINGS("4core9panicking", "unwrap_failed", "expect_failed"));
}

static bool leaves(const char *name)
{
	return equals_any(name, STRINGS("exit", "_exit", "_Exit", "quick_exit", "thrd_exit")) ||
	       contains_any(name, STRINGS("pthread_exit", "longjmp"));
}

static uint64_t find_export(struct modules *modules, struct module *importer, const char *name)
{
	uint64_t address = module_export(modules, importer, name);
	FOREACH (mapping, modules->target->maps.mappings) {
		struct module *module =
			!address && mapping->executable ? modules_find(modules, mapping->start) : NULL;
		if (module)
			address = module_export(modules, module, name);
	}
	return address;
}

static struct callee at_address(struct program *program, uint64_t address)
{
	struct symbol symbol = modules_symbol_at(&program->snapshot->modules, address);
	return (struct callee){.name = symbol.address == address ? symbol.name : NULL, .address = address};
}

/* Until its first call, an import's slot leads back into the table. A hang often comes before the first
 * unlock. */
static struct callee in_slot(struct program *program, uint64_t slot)
{
	struct modules *modules = &program->snapshot->modules;
	struct memory *code = &modules->target->stable.memory;
	struct callee callee = at_address(program, memory_u64(code, slot));
	struct module *importer = modules_find(modules, slot);
	if (callee.name || !importer || importer != modules_find(modules, callee.address))
		return callee;
	const char *name = image_import_name(code, &program->arena, importer, slot);
	return name ? (struct callee){.name = name, .address = find_export(modules, importer, name)} : callee;
}

static enum callee_kind kind_of(struct program *program, const struct callee *callee)
{
	struct snapshot *snapshot = program->snapshot;
	if (fails(callee->name))
		return CALLEE_FAILS;
	if (leaves(callee->name))
		return CALLEE_LEAVES;
	if (!callee->address)
		return CALLEE_UNKNOWN;
	const struct module *module = modules_find(&snapshot->modules, callee->address);
	bool is_runtime = module ? module->origin != ORIGIN_APPLICATION
	                         : snapshot->vm && code_cache_holds(snapshot->vm, callee->address);
	return is_runtime ? CALLEE_RUNTIME : CALLEE_APPLICATION;
}

struct callee program_callee(struct program *program, uint64_t target, uint64_t slot)
{
	struct callee *callee;
	if (!target)
		return (struct callee){CALLEE_UNKNOWN};
	if (MAP_RECALL(&program->callees, slot ?: target, callee))
		return *callee;
	slot = code_linkage_slot(&program->snapshot->target->stable.memory, target) ?: slot;
	*callee = slot ? in_slot(program, slot) : at_address(program, target);
	callee->kind = kind_of(program, callee);
	return *callee;
}

struct function_range program_function_at(struct program *program, uint64_t address)
{
	struct snapshot *snapshot = program->snapshot;
	struct function_range *function;
	if (MAP_RECALL(&program->functions, address, function))
		return *function;
	struct module *module = modules_find(&snapshot->modules, address);
	struct unwind_rule rule = {0};
	if (module)
		rule = module_find_rule(&snapshot->modules, snapshot->unwinder, module, address,
		                        &program->arena);
	*function = (struct function_range){rule.function_start, rule.function_end ?: UINT64_MAX};
	return *function;
}

bool program_is_constant(struct program *program, uint64_t address)
{
	const struct module *module = modules_find(&program->snapshot->modules, address);
	return module && address < module->constants_end;
}
