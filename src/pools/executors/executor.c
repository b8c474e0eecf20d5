#include "pools/executors/executor.h"

void executors_done(struct executor_vector *executors)
{
	FOREACH (executor, *executors) {
		free((*executor)->workers.items);
		free((*executor)->servers.items);
		free((*executor)->waiters.items);
	}
	free(executors->items);
}

bool worker_was_seen(const struct worker *worker)
{
	FOREACH (frame, worker->thread->stack)
		if (frame->java)
			return true;
	return false;
}

struct java_thread worker_state(struct wait_context *context, const struct worker *worker)
{
	struct vm *vm = context->snapshot->vm;
	struct java_thread java = {.address = thread_object_record(vm, worker->object)};
	struct thread unused = {0};
	if (java.address)
		java_thread_read(vm, vm->recent, &java, &unused);
	return java;
}

void executor_add_server(struct executor *executor, const struct worker *worker)
{
	VECTOR_ADD(&executor->servers, worker->thread->model.tid);
}

const struct target_clocks *context_clocks(struct wait_context *context)
{
	struct target_clocks *clocks;
	if (!RECALL(context, "clocks", 0, clocks))
		*clocks = target_read_clocks(context->snapshot->target);
	return clocks;
}
