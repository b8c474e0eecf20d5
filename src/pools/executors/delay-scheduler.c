/* The thread that keeps a ForkJoinPool's delayed tasks since JDK 25. It only hands them on, so it is never
 * full. It is read since those tasks may end waits. */
#include "base/text.h"
#include "pools/executors/executor.h"
#include "stack/objects.h"

#define SCHEDULER CONCURRENT "DelayScheduler"

static uint64_t executor_of(struct vm *vm, uint64_t tie, uint64_t thread_object)
{
	return tie == thread_object ? tie : 0;
}

static bool read_scheduler(struct wait_context *context, struct executor *executor)
{
	executor->pool = (struct pool){.type = "DelayScheduler", .size = 1, .limit = 1};
	return true;
}

/* Only a variable has the tasks. */
static void list_tasks(struct vm *vm, const struct executor *executor, struct task_lists *tasks)
{
	uint64_t array = stack_find_object(vm, executor->workers.items[0].thread, STRINGS(SCHEDULER ".loop"),
	                                   "[L" SCHEDULER "$ScheduledForkJoinTask;");
	array_list_ring(vm, array, 0, ELEMENTS_MAX, &tasks->scheduled);
	tasks->lacks_some = !array && field_int(vm, executor->object, "restingSize");
}

const struct executor_kind delay_scheduler_kind = {
	.tie = SCHEDULER,
	.executor_of = executor_of,
	.read = read_scheduler,
	.list_tasks = list_tasks,
};
