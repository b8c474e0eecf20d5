#include "locks/hotspot/monitor-index.h"

#define LOCK_STACK_MAX 64

VECTOR_TYPE(locked_objects, struct locked_object);

static void add_lock_stack(struct vm *vm, const struct java_thread *java, struct locked_objects *locked)
{
	uint64_t stack = java->address + vm_entry(vm, "JavaThread::_lock_stack");
	uint64_t start = stack + vm_entry(vm, "LockStack::_base[0]");
	uint64_t end = java->address + memory_u32(vm->recent, stack + vm_entry(vm, "LockStack::_top"));
	for (uint64_t at = start; at < MIN(end, start + 8 * LOCK_STACK_MAX); at += 8) {
		uint64_t object = memory_u64(vm->recent, at);
		if (object)
			VECTOR_ADD(locked, (struct locked_object){object, java});
	}
}

static int compare_stacks(const void *a, const void *b)
{
	return COMPARE((*(const struct java_thread *const *)a)->stack_start,
	               (*(const struct java_thread *const *)b)->stack_start);
}

void monitor_index_fill(struct wait_context *context, struct monitor_index *index)
{
	const struct snapshot *snapshot = context->snapshot;
	struct vm *vm = snapshot->vm;
	_cleanup_(vector_done) VECTOR(const struct java_thread *) by_stack = {0};
	_cleanup_(vector_done) struct locked_objects locked = {0};
	bool by_id = vm_has(vm, MONITOR_OWNER_ID), has_lock_stacks = vm_has(vm, "JavaThread::_lock_stack");
	index->by_owner_value = wait_context_map(context, "threads by owner value");
	index->by_locked_object = wait_context_map(context, "threads by locked object");
	map_done(index->by_locked_object);
	if (has_lock_stacks)
		index->guard = heap_guard_begin(vm);
	FOREACH (java, snapshot->java_threads) {
		map_put(index->by_owner_value,
		        by_id ? vm_current(vm, java->address, MONITOR_OWNER_ID) : java->address, java);
		if (java->stack_start < java->stack_end)
			VECTOR_ADD(&by_stack, java);
		if (has_lock_stacks)
			add_lock_stack(vm, java, &locked);
	}
	FOREACH (each, locked)
		map_put(index->by_locked_object, each->object, (void *)each->thread);
	VECTOR_SORT(&by_stack, compare_stacks);
	ARENA_KEEP(&context->arena, index->by_stack, by_stack);
	ARENA_KEEP(&context->arena, index->locked, locked);
}

struct monitor_index *monitor_index_of(struct wait_context *context)
{
	struct monitor_index *index;
	if (!RECALL(context, "monitor index", 0, index))
		monitor_index_fill(context, index);
	return index;
}

static int compare_with_stack(const void *key, const void *element)
{
	uint64_t address = *(const uint64_t *)key;
	const struct java_thread *java = *(const struct java_thread *const *)element;
	return address < java->stack_start ? -1 : address >= java->stack_end;
}

static const struct java_thread *find_by_stack(const struct monitor_index *index, uint64_t address)
{
	if (!index->by_stack.count)
		return NULL;
	const struct java_thread **found = bsearch(&address, index->by_stack.items, index->by_stack.count,
	                                           sizeof(*index->by_stack.items), compare_with_stack);
	return found ? *found : NULL;
}

static const struct java_thread *find_by_object(const struct monitor_index *index, struct vm *vm,
                                                uint64_t object)
{
	const struct java_thread *found = map_get(index->by_locked_object, object);
	/* A concurrent collector may not have updated the thread's list yet. */
	for (size_t i = 0; !found && (vm->zgc || vm->shenandoah) && i < index->locked.count; i++)
		if (heap_is_same_object(vm, index->locked.items[i].object, object))
			found = index->locked.items[i].thread;
	return found;
}

const struct java_thread *monitor_index_find(const struct monitor_index *index, struct vm *vm,
                                             uint64_t monitor, uint64_t object)
{
	uint64_t owner = vm_current(vm, monitor, "ObjectMonitor::_owner");
	if (owner == MONITOR_ANONYMOUS) {
		uint64_t stack_locker = vm_current(vm, monitor, "ObjectMonitor::_stack_locker");
		return stack_locker ? find_by_stack(index, stack_locker) : find_by_object(index, vm, object);
	}
	const struct java_thread *found = map_get(index->by_owner_value, owner);
	return found || vm_has(vm, MONITOR_OWNER_ID) ? found : find_by_stack(index, owner);
}
