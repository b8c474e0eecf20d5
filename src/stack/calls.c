#include "stack/calls.h"

#include "base/text.h"

bool java_call_next(const struct snapshot_thread *thread, struct java_call *call)
{
	size_t at = call->frame ? (size_t)(call->frame - thread->stack.items) : 0;
	for (size_t index = call->frame ? call->index + 1 : 0; at < thread->stack.count; at++, index = 0) {
		const struct stack_frame *frame = &thread->stack.items[at];
		if (frame->java && index < frame->java->frames.count) {
			*call = (struct java_call){thread, frame, index, frame->java->frames.items[index]};
			return true;
		}
	}
	return false;
}

const char *innermost_library_call(const struct snapshot_thread *thread)
{
	for (struct java_call call = {0}; java_call_next(thread, &call);)
		if (call.model->origin == ORIGIN_APPLICATION)
			return call.model->function;
	return NULL;
}

bool stack_has_call(const struct snapshot_thread *thread, const char *const *parts)
{
	for (struct java_call call = {0}; java_call_next(thread, &call);)
		if (contains_any(call.model->function, parts))
			return true;
	return false;
}
