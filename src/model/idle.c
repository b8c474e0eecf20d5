#include "model/idle.h"

#include "base/text.h"
#include "model/idioms.h"

/* Whether such a frame is among those that carry out the wait, inside the application's innermost one. */
static bool waits_in(const struct thread *thread, enum idiom idiom)
{
	if (!thread->wait || wait_has(thread->wait, TRAIT_NEVER_IDLE))
		return false;
	FOREACH (frame, thread->frames) {
		if (frame_is(*frame, idiom))
			return true;
		if ((*frame)->origin == ORIGIN_APPLICATION && !frame_is(*frame, IDIOM_LIBRARY_WAIT))
			break;
	}
	return false;
}

bool thread_awaits_task(const struct thread *thread)
{
	return (thread->wait && thread_find_frame(thread, IDIOM_AWAITS_TASK)) ||
	       waits_in(thread, IDIOM_AWAITS_ITEM);
}

bool thread_is_idle(const struct thread *thread)
{
	return thread_awaits_task(thread) || waits_in(thread, IDIOM_AWAITS_EVENT);
}

bool thread_awaits_answer(const struct thread *thread)
{
	if (!thread->wait || thread_is_idle(thread))
		return false;
	if (thread->wait->kind == WAIT_IO)
		return starts_with_any(thread->wait->object,
		                       STRINGS("tcp ", "udp ", "unix ", AWAITED_SOCKET)) &&
		       !contains(thread->wait->object, " listening ");
	/* A Netty server waits in this way for as long as it runs. */
	return waits_in(thread, IDIOM_AWAITS_RESULT) && !ends_with(thread->wait->object, "$CloseFuture");
}
