/* A barrier of GNU's, LLVM's or Intel's OpenMP runtime. Their records differ by version, so the members of a
 * team are told by their stacks. */
#include "base/text.h"
#include "locks/describe.h"
#include "locks/libraries/refiners.h"
#include "model/origin.h"
#include "stack/query.h"

/* The thread that starts a region waits inside this call for the others to finish it. */
#define REGION_CALLS "GOMP_parallel", "__kmpc_fork_call"
#define BARRIER_CALLS                                                                                     \
	"GOMP_barrier", "GOMP_loop_end", "GOMP_sections_end", "GOMP_single_copy_start", "__kmpc_barrier", \
		"__kmpc_reduce", "__kmpc_copyprivate"

static bool is_in_runtime(const struct stack_frame *frame)
{
	return frame && frame->native && frame->native->module &&
	       module_is_openmp(frame->native->module->path);
}

static const struct stack_frame *stack_end(const struct snapshot_thread *thread)
{
	return thread->stack.items + thread->stack.count;
}

/* The first frame outside the runtime's innermost ones, which may be the end of the stack. */
static const struct stack_frame *runtime_caller(const struct snapshot_thread *thread)
{
	const struct stack_frame *frame = stack_first_outside_system(thread) ?: stack_end(thread);
	while (frame < stack_end(thread) && (is_in_runtime(frame) || stack_frame_in_libc(frame)))
		frame++;
	return frame;
}

static bool is_at_barrier(const struct snapshot_thread *thread)
{
	const struct stack_frame *caller = runtime_caller(thread);
	if (!is_in_runtime(stack_first_outside_system(thread)))
		return false;
	const char *const *calls = STRINGS(REGION_CALLS, BARRIER_CALLS);
	return starts_with_any(stack_frame_symbol(caller - 1), calls) ||
	       (caller < stack_end(thread) && caller->native &&
	        starts_with_any(caller->native->callee, calls));
}

/* Whether the runtime has called the code that it runs. */
static bool is_in_region(const struct snapshot_thread *thread)
{
	for (const struct stack_frame *frame = runtime_caller(thread); frame < stack_end(thread); frame++)
		if (is_in_runtime(frame))
			return true;
	return false;
}

/* A member of one team may lead another. A call shows by its own frame, by its caller's or by both. */
static size_t count_teams_led(const struct snapshot_thread *thread)
{
	size_t count = 0;
	bool is_counted = false;
	FOREACH (frame, thread->stack) {
		count += frame->native && !is_counted &&
		         starts_with_any(frame->native->callee, STRINGS(REGION_CALLS));
		is_counted = starts_with_any(stack_frame_symbol(frame), STRINGS(REGION_CALLS));
		count += is_counted;
	}
	return count;
}

/* Empty unless it is certain that just one team is at work. */
static struct tid_list find_absent_members(struct snapshot *snapshot)
{
	_cleanup_(vector_done) struct pid_vector absent = {0};
	size_t teams = 0;
	FOREACH (each, snapshot->threads) {
		const struct snapshot_thread *thread = *each;
		if (thread->unmounted)
			continue;
		if (!register_known(&thread->registers, CPU_PC))
			return (struct tid_list){0};
		teams += count_teams_led(thread);
		if (is_in_region(thread) && !is_at_barrier(thread))
			VECTOR_ADD(&absent, thread->model.tid);
	}
	struct tid_list members = {0};
	if (teams == 1)
		ARENA_KEEP(&snapshot->report->arena, members, absent);
	return members;
}

bool refine_openmp_barrier(struct wait_context *context, struct snapshot_thread *thread)
{
	if ((!thread_waits_in(thread, WAIT_FUTEX) && !thread_waits_in(thread, WAIT_CONDVAR)) ||
	    !is_at_barrier(thread))
		return false;
	thread->wait.kind = WAIT_BARRIER;
	thread->wait.object = "OpenMP";
	thread->wait.module = NULL;

	struct tid_list *absent;
	if (!RECALL(context, "absent members", 0, absent))
		*absent = find_absent_members(context->snapshot);
	if (absent->count)
		wait_set_deduced_owners(&thread->wait, *absent, absent->items[0]);
	else
		wait_doubt_owner(thread,
		                 "several teams may be at work, or no member is seen outside the barrier");
	return true;
}
