#include "peers/peers.h"

#include "base/text.h"
#include "locks/describe.h"
#include "peers/blocked-child.h"

static bool may_be_for_child(const struct wait *wait)
{
	return wait->kind == WAIT_CHILD || wait->kind == WAIT_PARK || wait->kind == WAIT_OBJECT_WAIT ||
	       (wait->kind == WAIT_IO && starts_with(wait->object, "pipe:"));
}

void peer_read(struct wait_context *context, struct snapshot_thread *thread)
{
	struct wait *wait = &thread->wait;
	if (!may_be_for_child(wait))
		return;
	struct awaited_child awaited = awaited_child(context, thread);
	if (awaited.for_exit) {
		*wait = (struct wait){.kind = WAIT_CHILD, .timed = wait->timed};
		if (!awaited.child && awaited.inner_pid)
			wait->object = arena_printf(&context->snapshot->report->arena, "process %d",
			                            awaited.inner_pid);
	}
	if (!awaited.child)
		return;
	wait_set_process_owner(context, wait, awaited.child->pid);
	thread->sign = blocked_child_sign(context, thread, &awaited);
}
