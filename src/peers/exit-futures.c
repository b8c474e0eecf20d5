/* Nothing leads from a thread to the future that it waits for, so this walks from each process to its
 * waiters. */
#include "peers/exit-futures.h"

#include "base/text.h"
#include "hotspot/fields.h"
#include "hotspot/hash-map.h"
#include "hotspot/statics.h"

#define HANDLE_CLASS "java.lang.ProcessHandleImpl"
#define FUTURE "java.util.concurrent.CompletableFuture"
#define BUCKETS_MAX 4096
#define STAGES_MAX 256

static void add_stages(struct vm *vm, uint64_t future, struct address_vector *stages)
{
	uint64_t stage = object_reference(vm, future, FUTURE, "stack");
	for (; stage && stages->count < STAGES_MAX; stage = field_object(vm, stage, "next"))
		VECTOR_ADD(stages, stage);
}

static void note_waiters(struct vm *vm, uint64_t future, pid_t pid, struct map *pid_of_thread)
{
	_cleanup_(vector_done) struct address_vector stages = {0};
	add_stages(vm, future, &stages);
	for (size_t i = 0; i < stages.count; i++) {
		/* A stage with two sources is on the stack of the second by proxy. */
		uint64_t stage = field_object(vm, stages.items[i], "base") ?: stages.items[i];
		const char *class = object_class_name(vm, stage);
		pid_t *awaited;
		if (streq(class, FUTURE "$Signaller")) {
			MAP_RECALL(pid_of_thread, field_object(vm, stage, "thread"), awaited);
			*awaited = pid;
		} else if (!starts_with_any(class, STRINGS(FUTURE "$Or", FUTURE "$AnyOf"))) {
			add_stages(vm, field_object(vm, stage, "dep"), &stages);
		}
	}
}

static uint64_t handle_class(struct vm *vm, uint64_t any_object)
{
	if (vm->major >= 17)
		return class_of_jdk(vm, HANDLE_CLASS);
	return class_subclass(vm, class_ancestor(vm, object_class(vm, any_object), "java.lang.Object"),
	                      HANDLE_CLASS);
}

static void note_all_waiters(struct vm *vm, uint64_t any_object, struct map *pid_of_thread)
{
	uint64_t table =
		hash_map_table(vm, class_static_reference(vm, handle_class(vm, any_object), "completions"));
	_cleanup_(vector_done) struct address_vector nodes = {0};
	for (size_t i = 0; i < MIN(hash_map_bucket_count(vm, table), BUCKETS_MAX); i++) {
		hash_map_bucket(vm, table, i, &nodes);
		FOREACH (node, nodes) {
			pid_t pid = (pid_t)object_number(vm, field_object(vm, *node, "key"), "java.lang.Long",
			                                 "value", 4);
			note_waiters(vm, field_object(vm, *node, "val"), MAX(pid, 0), pid_of_thread);
		}
	}
}

pid_t exit_future_awaited(struct wait_context *context, const struct snapshot_thread *thread)
{
	struct snapshot *snapshot = context->snapshot;
	/* The search for the class takes milliseconds, which a JVM without children is spared. */
	if (snapshot->vm->major == 8 || !kernel_offspring(snapshot->target, &context->kernel)->members.count)
		return 0;
	uint64_t self = snapshot_thread_object(snapshot, thread);
	struct map *pid_of_thread = wait_context_map(context, "waiters for exit futures");
	bool *walked;
	if (self && !RECALL(context, "exit futures are walked", 0, walked))
		note_all_waiters(snapshot->vm, self, pid_of_thread);
	const pid_t *pid = self ? map_get(pid_of_thread, self) : NULL;
	return pid ? *pid : 0;
}
