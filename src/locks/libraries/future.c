/* std::future, in GNU's and LLVM's libraries. It does not record who is to keep the promise. */
#include "base/text.h"
#include "locks/libraries/refiners.h"
#include "stack/query.h"

bool refine_future(struct wait_context *context, struct snapshot_thread *thread)
{
	bool is_gnu = thread_waits_in(thread, WAIT_FUTEX) &&
	              stack_depth_of_call(thread, STRINGS("__atomic_futex_unsigned_base"));
	bool is_llvm = thread_waits_in(thread, WAIT_CONDVAR) &&
	               stack_depth_of_call(thread, STRINGS("__assoc_sub_state", "__assoc_state"));
	if (!is_gnu && !is_llvm)
		return false;
	thread->wait.kind = WAIT_FUTURE;
	return true;
}
