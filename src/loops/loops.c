#include "loops/loops.h"

#include "loops/closed.h"
#include "loops/regex.h"
#include "loops/rings.h"

void loop_read(struct wait_context *context, struct snapshot_thread *thread)
{
	if (thread->model.role == ROLE_VM || !thread->stack.count ||
	    !register_known(&thread->registers, CPU_PC))
		return;
	if (!closed_loop_sign(context, thread, &thread->sign) && !ring_sign(context, thread, &thread->sign))
		regex_sign(context, thread, &thread->sign);
}
