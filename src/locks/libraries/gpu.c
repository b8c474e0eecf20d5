/* A call that returns once a GPU has done its work. A driver may sleep in it, or spin through changing code.
 */
#include "base/text.h"
#include "locks/libraries/refiners.h"
#include "stack/query.h"

/* Names go on with a version or a kind of stream, as in cuCtxSynchronize_v2. Copying and freeing wait for
 * earlier work too. */
static const char *const calls[] = {
	"cudaDeviceSynchronize",
	"cudaThreadSynchronize",
	"cudaStreamSynchronize",
	"cudaEventSynchronize",
	"cudaMemcpy",
	"cudaFree",
	"cuCtxSynchronize",
	"cuStreamSynchronize",
	"cuEventSynchronize",
	"cuMemcpy",
	"cuMemFree",
	"clFinish",
	"clWaitForEvents",
	"clEnqueueRead",
	"clEnqueueWrite",
	"clEnqueueMap",
	NULL,
};

/* NULL if it is no such call. PoCL puts its own initials first. */
static const char *gpu_call(const char *name)
{
	name = starts_with(name, "PO") ?: name;
	return name && *name == 'c' && starts_with_any(name, calls) ? name : NULL;
}

bool refine_gpu_wait(struct wait_context *context, struct snapshot_thread *thread)
{
	/* A lock with an owner says more. */
	if (thread->waits && thread->wait.owner_state != OWNER_UNKNOWN)
		return false;
	const char *call = NULL;
	size_t depth = 0, natives = 0;
	for (; natives < thread->stack.count && thread->stack.items[natives].native; natives++) {
		const struct native_site *site = thread->stack.items[natives].native;
		const char *own = gpu_call(site->symbol.name), *called = gpu_call(site->callee);
		if (own || called) {
			call = own ?: called;
			depth = natives + (own != NULL);
		}
	}
	if (!call)
		return false;

	const struct stack_frame *caller = &thread->stack.items[depth];
	thread->wait_exit = depth < natives
	                            ? (struct return_point){caller->pc, stack_frame_base(thread, caller)}
	                            : thread->return_to_java;
	thread->wait = (struct wait){WAIT_GPU, arena_strdup(&context->snapshot->report->arena, call)};
	for (size_t i = 0; i < depth; i++)
		thread->wait.call_frames += stack_frame_calls(&thread->stack.items[i])->count;
	thread->lock_epoch = thread->wait_exit.pc;
	thread->lock_identity = thread->wait_exit.sp;
	thread->wait_turn = thread->wait_limit_us = 0;
	return true;
}
