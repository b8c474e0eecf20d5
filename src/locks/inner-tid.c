#include "locks/inner-tid.h"

#include "locks/libcs.h"

pid_t tid_in_target(struct snapshot *snapshot, pid_t tid)
{
	pid_t inner = kernel_inner_tid(snapshot->target, tid);
	if (inner)
		return inner;
	/* Old kernels do not say, but they point into the C library's record of the thread, which does. */
	inner = libc_thread_tid_around(&snapshot->modules, libc_find(&snapshot->modules),
	                               kernel_robust_list(snapshot->target, tid));
	return inner > 0 ? inner : -ENODATA;
}
