#include "pools/executors/discover.h"

#include "base/text.h"
#include "hotspot/references.h"
#include "stack/objects.h"

/* Of a thread's Runnable and the Runnables that it wraps. */
#define RUNNABLES_MAX 16
/* A worker's loop is among this many frames that are outermost. */
#define LOOP_DEPTH 24

static const struct executor_kind *const kinds[] = {
	&thread_pool_kind, &fork_join_kind, &jetty_kind, &netty_kind, &timer_kind, &delay_scheduler_kind};

struct discovery {
	struct wait_context *context;
	struct executor_vector *executors;
	struct map by_object;
	struct map kind_of_class;
	struct map lacks_loop; /* by the list of frames, which threads with equal stacks share */
};

static void discovery_done(struct discovery *discovery)
{
	map_done(&discovery->by_object);
	map_done(&discovery->kind_of_class);
	map_done(&discovery->lacks_loop);
}

static const struct executor_kind *kind_of_tie(struct discovery *discovery, uint64_t object)
{
	struct vm *vm = discovery->context->snapshot->vm;
	uint64_t klass = object_class(vm, object);
	const struct executor_kind **kind;
	if (!MAP_RECALL(&discovery->kind_of_class, klass, kind))
		for (size_t i = 0; i < ELEMENTS(kinds) && !*kind; i++)
			if (class_ancestor_ending(vm, klass, kinds[i]->tie))
				*kind = kinds[i];
	return *kind;
}

/* Returns whether the object ties that thread to an executor. */
static bool try_tie(struct discovery *discovery, const struct worker *worker, uint64_t tie)
{
	const struct executor_kind *kind = tie ? kind_of_tie(discovery, tie) : NULL;
	uint64_t object = kind ? kind->executor_of(discovery->context->snapshot->vm, tie, worker->object) : 0;
	if (!object)
		return false;

	struct executor *executor = map_get(&discovery->by_object, object);
	if (!executor) {
		executor = ARENA_NEW(&discovery->context->arena, struct executor);
		*executor = (struct executor){kind, object};
		map_put(&discovery->by_object, object, executor);
		VECTOR_ADD(discovery->executors, executor);
	}
	if (!executor->workers.count ||
	    executor->workers.items[executor->workers.count - 1].thread != worker->thread)
		VECTOR_ADD(&executor->workers, *worker);
	return true;
}

/* A thread factory may wrap the Runnable, or keep it in a subclass of Thread. Only fields that are declared
 * to hold a task are followed: the others lead to every pool that the thread merely uses. */
static void search_runnables(struct discovery *discovery, const struct worker *worker)
{
	struct vm *vm = discovery->context->snapshot->vm;
	uint64_t runnables[RUNNABLES_MAX] = {thread_object_task(vm, worker->object)};
	size_t count = 1;
	if (try_tie(discovery, worker, runnables[0]))
		return;
	if (!equals_any(object_class_name(vm, worker->object), STRINGS(THREAD_CLASS, VIRTUAL_THREAD_CLASS)))
		runnables[count++] = worker->object;

	for (size_t i = 0; i < count; i++) {
		struct reference_fields fields = object_references(vm, runnables[i]);
		bool is_thread = runnables[i] == worker->object;
		FOREACH (field, fields) {
			if (is_thread && !field->holds_task)
				continue;
			uint64_t inner = heap_reference_at(vm, runnables[i] + field->offset);
			if (try_tie(discovery, worker, inner))
				return;
			if (inner && field->holds_task && count < RUNNABLES_MAX)
				runnables[count++] = inner;
		}
	}
}

static bool is_loop_method(const char *function)
{
	for (size_t i = 0; i < ELEMENTS(kinds); i++)
		if (kinds[i]->method && contains(function, kinds[i]->method))
			return true;
	return false;
}

/* Netty's loop is not `this` in the frame that starts it, but a field of `this`. */
static void try_variable(struct discovery *discovery, const struct worker *worker, uint64_t object)
{
	struct vm *vm = discovery->context->snapshot->vm;
	if (!try_tie(discovery, worker, object))
		try_tie(discovery, worker, field_object(vm, object, "this$0"));
}

/* This also finds an event loop that runs as a task of another executor. */
static void search_stack(struct discovery *discovery, const struct worker *worker)
{
	struct vm *vm = discovery->context->snapshot->vm;
	bool *lacks_loop;
	if (MAP_RECALL(&discovery->lacks_loop, frame_list_key(&worker->thread->model.frames), lacks_loop) &&
	    *lacks_loop)
		return;
	*lacks_loop = true;
	size_t depth = worker->thread->stack.count;
	for (size_t i = depth - MIN(depth, LOOP_DEPTH); i < depth; i++) {
		const struct stack_frame *frame = &worker->thread->stack.items[i];
		for (size_t call = 0; frame->java && call < frame->java->frames.count; call++) {
			if (!is_loop_method(frame->java->frames.items[call]->function))
				continue;
			*lacks_loop = false;
			_cleanup_(vector_done) struct address_vector objects = {0};
			java_call_objects(vm,
			                  &(struct java_call){worker->thread, frame, call,
			                                      frame->java->frames.items[call]},
			                  &objects);
			FOREACH (object, objects)
				try_variable(discovery, worker, *object);
		}
	}
}

/* There may be a million virtual threads, and few are workers. A ThreadPoolExecutor puts its own in a
 * container of this class. */
static bool may_be_virtual_worker(struct vm *vm, uint64_t thread)
{
	return streq(object_class_name(vm, field_object(vm, thread, "container")),
	             "jdk.internal.vm.SharedThreadContainer");
}

static void search_thread(struct discovery *discovery, struct snapshot_thread *thread)
{
	struct vm *vm = discovery->context->snapshot->vm;
	struct worker worker = {thread, snapshot_thread_object(discovery->context->snapshot, thread)};
	if (!worker.object)
		return;
	if (thread->unmounted || object_field(vm, worker.object, VIRTUAL_THREAD_CLASS, "cont")) {
		if (may_be_virtual_worker(vm, worker.object))
			search_runnables(discovery, &worker);
		if (thread->unmounted)
			return;
		worker.object = java_thread_own_object(vm, thread->listed);
	}
	if (!try_tie(discovery, &worker, worker.object))
		search_runnables(discovery, &worker);
	search_stack(discovery, &worker);
}

void executors_discover(struct wait_context *context, struct executor_vector *executors)
{
	_cleanup_(discovery_done) struct discovery discovery = {context, executors};
	FOREACH (thread, context->snapshot->threads)
		search_thread(&discovery, *thread);
}
