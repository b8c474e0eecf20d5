#include "locks/hotspot/java-owner.h"

#include "base/log.h"
#include "locks/describe.h"

void wait_set_java_owner(struct wait_context *context, struct wait *wait, uint64_t thread_object)
{
	struct vm *vm = context->snapshot->vm;
	uint64_t carrier = thread_object_carrier(vm, thread_object);
	wait_set_owner(wait, snapshot_find_by_object(context->snapshot, carrier));
	if (wait->owner || !thread_object)
		return;

	if (thread_object_has_ended(vm, thread_object)) {
		wait->owner_state = OWNER_ENDED;
	} else if (!carrier) {
		wait->owner_state = OWNER_UNMOUNTED;
	} else {
		log_debug(
			"the owner of a %s is unknown: its Thread is not among the JVM's, and has not ended",
			wait->object ?: "lock");
		return;
	}
	wait->owner_name = thread_object_name(vm, thread_object);
}
