#include "stack/tail-call.h"

#include "base/hash.h"
#include "stack/query.h"

static const struct native_site *renamed(struct snapshot *snapshot, const struct native_site *site,
                                         const char *name)
{
	if (!module_export(&snapshot->modules, site->module, name))
		return site;
	struct native_site *copy = arena_copy(&snapshot->arena, site, 1, sizeof(*site));
	struct frame *frame = arena_copy(&snapshot->report->arena, site->frames.items[0], 1, sizeof(*frame));
	frame->function = demangle(&snapshot->report->arena, name);
	copy->symbol.name = name;
	copy->frames = (struct frame_vector){arena_copy(&snapshot->arena, &frame, 1, sizeof(frame)), 1};
	return copy;
}

void name_tail_called_frame(struct snapshot *snapshot, struct snapshot_thread *thread)
{
	if (thread->stack.count < 2)
		return;
	struct stack_frame *caller = &thread->stack.items[thread->stack.count - 1], *called = caller - 1;
	if (!caller->native->callee || !stack_frame_in_libc(called) || called->native->symbol.name ||
	    called->native->signal_return || called->native->frames.count != 1)
		return;
	const struct native_site **site;
	uint64_t key = hash_number(hash_number(HASH_START, called->pc), caller->pc) | UINT64_C(3) << 62;
	if (!MAP_RECALL(&snapshot->sites, key, site))
		*site = renamed(snapshot, called->native, caller->native->callee);
	called->native = *site;
}
