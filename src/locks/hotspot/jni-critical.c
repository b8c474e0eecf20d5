/* Collections that a JNI critical region holds up. Like safepoints, these need libjvm's symbols. */
#include "hotspot/functions.h"
#include "locks/decoders.h"
#include "locks/describe.h"
#include "stack/query.h"

VECTOR_TYPE(holders, const struct snapshot_thread *);

static bool collector_is_held_up(struct vm *vm)
{
	return memory_u8(vm->recent, vm_variable(vm, "_ZN8GCLocker9_needs_gcE")) ||
	       (int64_t)memory_u64(vm->recent, vm_variable(vm, "_ZN12ZJNICritical6_countE")) < 0;
}

static bool waits_for_critical_regions(struct vm *vm, const struct snapshot_thread *thread)
{
	if (stack_find_native(thread, vm_functions_awaiting_critical_regions))
		return true;
	/* Under ZGC an allocation stalls for any collection, so the collector must be known to be held up. */
	return vm->zgc && stack_find_native(thread, vm_functions_awaiting_zgc) && collector_is_held_up(vm);
}

static const struct holders *threads_in_critical_regions(struct wait_context *context)
{
	struct holders *kept;
	if (RECALL(context, "critical regions", 0, kept))
		return kept;
	_cleanup_(vector_done) struct holders holders = {0};
	FOREACH (thread, context->snapshot->threads)
		if ((*thread)->java.critical_depth > 0)
			VECTOR_ADD(&holders, *thread);
	ARENA_KEEP(&context->arena, *kept, holders);
	return kept;
}

bool decode_jni_critical(struct wait_context *context, struct snapshot_thread *thread)
{
	if (!waits_for_critical_regions(context->snapshot->vm, thread))
		return false;

	/* All of the holders must leave. One that is blocked is the likeliest not to. */
	const struct holders *holders = threads_in_critical_regions(context);
	const struct snapshot_thread *holder = NULL;
	FOREACH (other, *holders)
		if (*other != thread && (!holder || (holder->state == 'R' && (*other)->state != 'R')))
			holder = *other;
	thread->wait = (struct wait){.kind = WAIT_JNI_CRITICAL};
	wait_set_owner(&thread->wait, holder);
	if (!holder)
		wait_doubt_owner(thread, "no other thread is in a critical region");
	return true;
}
