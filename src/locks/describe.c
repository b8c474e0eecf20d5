#include "locks/describe.h"

#include <inttypes.h>

#include "base/log.h"

void wait_set_owner(struct wait *wait, const struct snapshot_thread *owner)
{
	wait->owner_state = owner ? OWNER_THREAD : OWNER_UNKNOWN;
	wait->owner = owner ? owner->model.tid : 0;
}

void wait_set_deduced_owners(struct wait *wait, struct tid_list owners, pid_t followed)
{
	wait->owner_state = OWNER_THREAD;
	wait->owner = followed;
	wait->owners = owners.count > 1 ? owners : (struct tid_list){0};
	wait->inferred = wait->owner_is_deduced = true;
}

void wait_set_process_owner(struct wait_context *context, struct wait *wait, pid_t pid)
{
	wait->owner_state = OWNER_PROCESS;
	wait->owner_pid = pid;
	wait->owner_name = kernel_process_name(pid, &context->snapshot->report->arena);
}

void wait_name_variable(struct wait_context *context, struct wait *wait)
{
	struct modules *modules = &context->snapshot->modules;
	struct arena *arena = &context->snapshot->report->arena;
	struct module *module = modules_find(modules, wait->address);
	if (!module)
		return;

	struct symbol symbol = module_symbol_at(modules, module, wait->address);
	wait->module = module->path;
	if (!symbol.name)
		return;
	if (symbol.address == wait->address)
		wait->object = demangle(arena, symbol.name);
	else
		wait->object = arena_printf(arena, "%s+0x%" PRIx64, demangle(arena, symbol.name),
		                            wait->address - symbol.address);
}

void wait_doubt_owner(const struct snapshot_thread *thread, const char *why)
{
	log_debug("thread %d: the owner of its %s is unknown: %s", thread->model.tid,
	          wait_traits(thread->wait.kind)->name, why);
}
