#include "pools/executors/executors.h"

#include <ctype.h>

#include "base/hash.h"
#include "base/text.h"
#include "pools/executors/discover.h"
#include "pools/executors/task-waits.h"

/* A pool is named after this many of its workers. */
#define NAMES_MAX 16

/* The pool's address would change with a collection. Its oldest worker ends only if the pool moves. */
static uint64_t key_of(struct vm *vm, const struct executor *executor)
{
	uint64_t oldest = UINT64_MAX;
	FOREACH (worker, executor->workers)
		oldest = MIN(oldest, object_number(vm, worker->object, THREAD_CLASS, "tid", 8));
	return hash_number(hash_string(HASH_START, executor->pool.type), oldest) ?: 1;
}

/* "pool-1-thread-*", or NULL if the workers' names have nothing in common. */
static const char *name_after_workers(struct vm *vm, const struct executor *executor)
{
	const char *first = thread_object_name(vm, executor->workers.items[0].object) ?: "";
	size_t length = strlen(first);
	bool all_alike = true;
	for (size_t i = 1; i < MIN(executor->workers.count, NAMES_MAX); i++) {
		const char *name = thread_object_name(vm, executor->workers.items[i].object) ?: "";
		size_t same = 0;
		while (same < length && name[same] == first[same])
			same++;
		length = same;
		all_alike &= streq(name, first);
	}
	if (all_alike)
		return length ? first : NULL;

	length = text_length_within(first, length);
	while (length && isdigit((unsigned char)first[length - 1]))
		length--;
	return length ? arena_printf(&vm->report->arena, "%.*s*", (int)length, first) : NULL;
}

static int compare_tids(const void *a, const void *b)
{
	return COMPARE(*(const pid_t *)a, *(const pid_t *)b);
}

static struct tid_list keep_tids(struct vm *vm, struct pid_vector *tids)
{
	struct tid_list list;
	VECTOR_SORT(tids, compare_tids);
	ARENA_KEEP(&vm->report->arena, list, *tids);
	return list;
}

static void finish(struct vm *vm, struct executor *executor)
{
	_cleanup_(vector_done) struct pid_vector workers = {0};
	FOREACH (worker, executor->workers)
		VECTOR_ADD(&workers, worker->thread->model.tid);
	struct pool *pool = &executor->pool;
	pool->key = key_of(vm, executor);
	pool->name = pool->name ?: name_after_workers(vm, executor);
	pool->workers = keep_tids(vm, &workers);
	pool->servers = keep_tids(vm, &executor->servers);
	pool->waiters = keep_tids(vm, &executor->waiters);
}

void executors_read(struct wait_context *context, struct pool_vector *pools, struct task_wait_vector *waits)
{
	_cleanup_(executors_done) struct executor_vector found = {0};
	_cleanup_(vector_done) struct executor_vector known = {0};
	executors_discover(context, &found);
	FOREACH (each, found) {
		struct executor *executor = *each;
		if (!executor->kind->read(context, executor) || !executor->workers.count)
			continue;
		finish(context->snapshot->vm, executor);
		VECTOR_ADD(&known, executor);
	}

	task_waits_read(context, &known, waits);
	FOREACH (executor, known)
		VECTOR_ADD(pools, (*executor)->pool);
}
