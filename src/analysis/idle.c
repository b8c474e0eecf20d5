#include "analysis/idle.h"

#include "base/text.h"
#include "model/idioms.h"

/* The Java method that asked for the lock, or NULL. */
static const struct frame *locking_method(const struct thread *waiter)
{
	FOREACH (frame, waiter->frames)
		if ((*frame)->kind == FRAME_JAVA && !frame_is(*frame, IDIOM_JAVA_LOCKING))
			return *frame;
	return NULL;
}

static bool takes_input(const struct frame *frame)
{
	if (!frame_is(frame, IDIOM_JAVA_IO))
		return false;
	const char *name = strrchr(frame->function, '.') + 1;
	return contains_any(name, STRINGS("accept", "Accept", "receive", "Receive")) ||
	       starts_with_any(name, STRINGS("read", "implRead"));
}

static bool takes_input_in_class_of(const struct thread *thread, const char *method)
{
	size_t class_length = strrchr(method, '.') + 1 - method;
	FOREACH (frame, thread->frames)
		if (takes_input(*frame) && strncmp((*frame)->function, method, class_length) == 0)
			return true;
	return false;
}

bool queues_for_input(const struct thread *waiter, const struct thread *owner)
{
	const struct frame *method = locking_method(waiter);
	return method && takes_input(method) && wait_has(owner->wait, TRAIT_MAY_AWAIT_INPUT) &&
	       takes_input_in_class_of(owner, method->function);
}
