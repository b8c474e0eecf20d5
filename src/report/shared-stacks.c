#include "report/shared-stacks.h"

#include "base/map.h"

/* More than jhang shares. Without a limit, a small forged report could stand for billions of frames. */
#define SHARED_FRAMES_MAX 1024

static void take_from(struct thread *thread, const struct thread *model)
{
	thread->frames = model->frames;
	thread->stack_note = thread->stack_note ?: model->stack_note;
	thread->state = thread->state ?: model->state;
	thread->java_state = thread->java_state ?: model->java_state;
	thread->priority = thread->priority ?: model->priority;
	if (thread->same_wait) {
		thread->wait = model->wait;
		thread->role = model->role;
		thread->daemon = model->daemon;
	}
}

void report_expand_shared_stacks(struct report *report)
{
	_cleanup_(map_done) struct map models = {0};
	FOREACH (thread, report->threads)
		if (!thread->same_stack_as && thread->frames.count <= SHARED_FRAMES_MAX)
			map_put(&models, thread->tid, thread);

	FOREACH (thread, report->threads) {
		if (thread->same_stack_as && !thread->frames.count) {
			const struct thread *model = map_get(&models, thread->same_stack_as);
			if (model)
				take_from(thread, model);
			else
				thread->stack_note =
					"it shares a stack that cannot be taken from this report";
		}
		thread->same_stack_as = 0;
		thread->same_wait = false;
	}
}
