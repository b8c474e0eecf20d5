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

static bool takes_input_in_class_of(const struct thread *thread, const char *method)
{
	size_t class_length = strrchr(method, '.') + 1 - method;
	FOREACH (frame, thread->frames)
		if (frame_is(*frame, IDIOM_JAVA_INPUT) &&
		    strncmp((*frame)->function, method, class_length) == 0)
			return true;
	return false;
}

bool queues_for_input(const struct thread *waiter, const struct thread *owner)
{
	const struct frame *method = locking_method(waiter);
	return method && frame_is(method, IDIOM_JAVA_INPUT) && wait_has(owner->wait, TRAIT_MAY_AWAIT_INPUT) &&
	       takes_input_in_class_of(owner, method->function);
}
