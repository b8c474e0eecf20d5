/* ForkJoinPool, which is also the scheduler of virtual threads. */
#include "base/hash.h"
#include "base/text.h"
#include "pools/executors/executor.h"

#define POOL_CLASS CONCURRENT "ForkJoinPool"
#define QUEUES_MAX (64 * KIB)

struct counts {
	int parallelism;
	int total;
	int active; /* neither idle, nor blocked in a way that the pool was told of */
};

static uint64_t executor_of(struct vm *vm, uint64_t tie, uint64_t thread_object)
{
	return tie == thread_object ? object_reference(vm, tie, CONCURRENT "ForkJoinWorkerThread", "pool")
	                            : 0;
}

static struct counts read_counts(struct vm *vm, uint64_t pool)
{
	uint64_t control = object_number(vm, pool, POOL_CLASS, "ctl", 8);
	struct counts counts = {.total = (int16_t)(control >> 32), .active = (int16_t)(control >> 48)};
	if (object_field(vm, pool, POOL_CLASS, "parallelism")) {
		counts.parallelism = (int)object_number(vm, pool, POOL_CLASS, "parallelism", 4);
		return counts;
	}
	/* Until JDK 19, both numbers were kept less the parallelism. */
	const char *field = object_field(vm, pool, POOL_CLASS, "mode") ? "mode" : "config";
	int parallelism = (int)object_number(vm, pool, POOL_CLASS, field, 2);
	return (struct counts){parallelism, counts.total + parallelism, counts.active + parallelism};
}

static void list_queues(struct vm *vm, uint64_t pool, struct address_vector *queues)
{
	uint64_t array = object_reference(vm, pool, POOL_CLASS, "queues")
	                         ?: object_reference(vm, pool, POOL_CLASS, "workQueues");
	array_list_ring(vm, array, 0, QUEUES_MAX, queues);
}

struct deque {
	uint64_t array;
	uint32_t base, top; /* tasks are stolen at the base, and pushed and popped at the top */
	size_t count;
};

static struct deque read_deque(struct vm *vm, uint64_t queue)
{
	struct deque deque = {field_object(vm, queue, "array"), field_int(vm, queue, "base"),
	                      field_int(vm, queue, "top")};
	if (deque.array && deque.top - deque.base <= array_length(vm, deque.array))
		deque.count = deque.top - deque.base;
	return deque;
}

/* A thread outside the pool takes back the parts of a computation, such as a parallel stream, that no worker
 * came for. */
static bool submitter_helps(struct vm *vm, const struct deque *deque)
{
	_cleanup_(vector_done) struct address_vector oldest = {0};
	array_list_ring(vm, deque->array, deque->base, MIN(deque->count, 1), &oldest);
	uint64_t task = oldest.count ? oldest.items[0] : 0;
	return object_is(vm, task, CONCURRENT "CountedCompleter") ||
	       object_is(vm, task, CONCURRENT "RecursiveTask") ||
	       object_is(vm, task, CONCURRENT "RecursiveAction");
}

/* Where a new queue begins. A submitter may bring one with it, which must add nothing to the mark. */
static uint32_t first_base(const struct vm *vm)
{
	if (vm->major < 17)
		return 4096;
	return vm->major >= 19 && vm->major <= 21 ? 1 : 0;
}

static void read_queues(struct vm *vm, struct executor *executor)
{
	_cleanup_(vector_done) struct address_vector queues = {0};
	list_queues(vm, executor->object, &queues);
	FOREACH (queue, queues) {
		struct deque deque = read_deque(vm, *queue);
		bool has_owner = field_object(vm, *queue, "owner");
		executor->pool.mark += deque.base - first_base(vm);
		if (has_owner || submitter_helps(vm, &deque))
			executor->pool.mark += (uint64_t)deque.top << 32;
		executor->pool.queued += deque.count;
	}
}

/* It cannot leave its carrier for as long as it waits. */
static bool is_pinned(struct wait_context *context, const struct worker *carrier)
{
	struct java_thread java = worker_state(context, carrier);
	if (java.status & (JAVA_PARKED | JAVA_BLOCKED | JAVA_IN_OBJECT_WAIT))
		return true;
	/* A thread that waits for a class's initialiser stays runnable to Java. */
	if (worker_was_seen(carrier))
		return carrier->thread->waits && carrier->thread->wait.kind == WAIT_CLASS_INIT;
	return java.vm_state == VM_THREAD_BLOCKED;
}

/* Returns whether every carrier that is in use is pinned. */
static bool read_carriers(struct wait_context *context, struct executor *executor)
{
	struct vm *vm = context->snapshot->vm;
	bool all_are_pinned = true;
	FOREACH (carrier, executor->workers) {
		uint64_t mounted = snapshot_thread_object(context->snapshot, carrier->thread);
		if (mounted == carrier->object)
			continue;
		executor_add_server(executor, carrier);
		executor->pool.mark +=
			hash_number(HASH_START, object_number(vm, mounted, THREAD_CLASS, "tid", 8));
		all_are_pinned = all_are_pinned && is_pinned(context, carrier);
	}
	return all_are_pinned;
}

static void read_workers(struct vm *vm, struct executor *executor)
{
	FOREACH (worker, executor->workers)
		if (thread_object_blocker(vm, worker->object) != executor->object)
			executor_add_server(executor, worker);
}

static bool read_pool(struct wait_context *context, struct executor *executor)
{
	struct vm *vm = context->snapshot->vm;
	struct pool *pool = &executor->pool;
	struct counts counts = read_counts(vm, executor->object);
	if (!object_has_fields(vm, executor->object, STRINGS("ctl")) || counts.parallelism <= 0)
		return false;

	bool carries = object_is(vm, executor->workers.items[0].object, "jdk.internal.misc.CarrierThread");
	bool all_hold_on = true;
	if (carries)
		all_hold_on = read_carriers(context, executor);
	else
		read_workers(vm, executor);
	read_queues(vm, executor);

	pool->kind = carries ? POOL_CARRIERS : POOL_EXECUTOR;
	pool->type = carries ? "virtual-thread scheduler" : "ForkJoinPool";
	pool->size = executor->workers.count;
	pool->limit = MAX((size_t)counts.parallelism, pool->size);
	pool->busy = executor->servers.count;
	/* A spare that stood in for a blocked worker stays, but is not woken while enough are active. */
	bool has_spare = pool->busy < pool->size;
	pool->can_grow = counts.total < counts.parallelism || has_spare;
	pool->is_full = all_hold_on && (size_t)counts.total == pool->size &&
	                pool->busy >= (size_t)counts.parallelism &&
	                (!has_spare || counts.active >= counts.parallelism);
	return true;
}

static void list_tasks(struct vm *vm, const struct executor *executor, struct task_lists *tasks)
{
	_cleanup_(vector_done) struct address_vector queues = {0};
	if (executor->pool.kind != POOL_CARRIERS)
		list_queues(vm, executor->object, &queues);
	FOREACH (queue, queues) {
		struct deque deque = read_deque(vm, *queue);
		array_list_ring(vm, deque.array, deque.base, deque.count, &tasks->ready);
	}
}

const struct executor_kind fork_join_kind = {
	.tie = CONCURRENT "ForkJoinWorkerThread",
	.executor_of = executor_of,
	.read = read_pool,
	.list_tasks = list_tasks,
};
