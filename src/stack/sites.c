#include "stack/sites.h"

#include <inttypes.h>

#include "arch/arch.h"
#include "base/log.h"
#include "base/text.h"
#include "native/find-rule.h"
#include "native/main-libc.h"
#include "stack/query.h"
#include "stack/traced.h"

static void describe_site(struct snapshot *snapshot, struct native_site *site, uint64_t address)
{
	struct module *module = site->module;
	struct arena *kept = &snapshot->report->arena;
	struct frame bare = {.kind = FRAME_NATIVE, .address = address, .signal_return = site->signal_return};
	if (module) {
		site->symbol = module_symbol_at(&snapshot->modules, module, address);
		site->rule = module_find_rule(&snapshot->modules, snapshot->unwinder, module, address,
		                              &snapshot->arena);
		if (!site->symbol.name)
			log_debug("%s+0x%" PRIx64 ": no symbol covers it", module->path,
			          address - module->bias);
		if (!site->rule.state)
			log_debug("%s+0x%" PRIx64 ": no unwind table covers it", module->path,
			          address - module->bias);
		bare.function = site->symbol.name ? demangle(kept, site->symbol.name) : NULL;
		site->is_libc = module->is_libc ||
		                (!site->rule.state && module_has_musl_linked_in(&snapshot->modules, module));
		bare.origin = site->is_libc ? ORIGIN_SYSTEM : module->origin;
		bare.module = module->path;
		bare.build_id = module->build_id;
		bare.offset = address - module->bias;
		bare.has_offset = true;
		bare.address = 0;
	}
	_cleanup_(vector_done) struct frame_vector frames = {0};
	binary_describe(module ? module_binary(&snapshot->modules, module) : NULL, &bare, kept, &frames);
	ARENA_KEEP(&snapshot->arena, site->frames, frames);
}

static const struct traced_rule *trace_site(struct snapshot *snapshot, const struct native_site *site,
                                            uint64_t pc, bool is_return_address)
{
	struct memory *code = &snapshot->target->stable.memory;
	const struct traced_rule *rule = traced_rule_find(code, pc, is_return_address, &snapshot->arena);
	if (rule || !is_return_address || !site->symbol.name)
		return rule;
	return traced_rule_from_start(code, site->symbol.address, pc, &snapshot->arena);
}

/* A call can be a function's last instruction, so a return address is looked up one byte earlier. */
const struct native_site *site_at(struct snapshot *snapshot, uint64_t pc, bool is_return_address)
{
	uint64_t key = pc | (uint64_t)is_return_address << 63;
	struct native_site *site = map_get(&snapshot->sites, key);
	if (site)
		return site;

	site = ARENA_NEW(&snapshot->arena, struct native_site);
	site->signal_return = code_is_signal_return(&snapshot->target->stable.memory, pc);
	uint64_t address = pc - (is_return_address && !site->signal_return);
	site->module = modules_find(&snapshot->modules, address);
	describe_site(snapshot, site, address);
	if (site->module && !site->rule.state && !site->signal_return)
		site->traced = trace_site(snapshot, site, pc, is_return_address);
	if (is_return_address && site->module && site->module->origin == ORIGIN_APPLICATION)
		site->callee = stack_callee(snapshot, pc);
	map_put(&snapshot->sites, key, site);
	return site;
}

const struct native_site *site_without_place(struct snapshot *snapshot, uint64_t pc)
{
	uint64_t key = pc | UINT64_C(1) << 62;
	struct native_site *site = map_get(&snapshot->sites, key);
	if (site)
		return site;

	site = arena_copy(&snapshot->arena, site_at(snapshot, pc, true), 1, sizeof(*site));
	struct frame *frame = arena_copy(&snapshot->report->arena, site->frames.items[site->frames.count - 1],
	                                 1, sizeof(*frame));
	frame->line = 0;
	site->frames = (struct frame_vector){arena_copy(&snapshot->arena, &frame, 1, sizeof(frame)), 1};
	map_put(&snapshot->sites, key, site);
	return site;
}
