#include "peers/holders.h"

#include "hotspot/references.h"
#include "hotspot/statics.h"
#include "peers/java-io.h"
#include "stack/objects.h"

/* For all threads together in one look, and for one of them. */
#define OBJECTS_MAX 50000
#define OBJECTS_OF_ONE_MAX 2000

static void add_variables(struct vm *vm, const struct snapshot_thread *thread, struct address_vector *objects)
{
	for (struct java_call call = {0}; java_call_next(thread, &call);)
		if (objects->count < OBJECTS_OF_ONE_MAX && call.model->origin == ORIGIN_APPLICATION)
			java_call_objects(vm, &call, objects);
}

static void add_statics(struct vm *vm, const struct snapshot_thread *thread, struct address_vector *objects)
{
	FOREACH (frame, thread->stack)
		if (frame->java && frame->java->kind == CODE_INTERPRETED && frame->java->frames.count &&
		    frame->java->frames.items[0]->origin == ORIGIN_APPLICATION &&
		    objects->count < OBJECTS_OF_ONE_MAX)
			interpreted_frame_statics(vm, stack_frame_base(thread, frame), objects);
}

static void add_fields_of(struct wait_context *context, uint64_t object, struct address_vector *objects)
{
	struct vm *vm = context->snapshot->vm;
	/* A Process has all three streams, which says nothing of who reads them. A stream's own parts are no
	 * news. */
	if (java_process_pid(vm, object) || java_descriptor(vm, object) >= 0)
		return;
	object_add_referents(vm, object, objects);
}

/* The two vectors may be one. */
static void add_fields(struct wait_context *context, const struct address_vector *owners,
                       struct address_vector *objects)
{
	for (size_t i = 0, count = owners->count; i < count && objects->count < OBJECTS_OF_ONE_MAX; i++)
		add_fields_of(context, owners->items[i], objects);
}

static void add_all(struct wait_context *context, const struct snapshot_thread *thread,
                    struct address_vector *objects)
{
	add_variables(context->snapshot->vm, thread, objects);
	add_fields(context, objects, objects);
}

static struct holding find_among(struct vm *vm, const struct address_vector *objects, pid_t inner_pid, int fd)
{
	struct holding holding = {0};
	FOREACH (object, *objects) {
		holding.stream |= java_descriptor(vm, *object) == fd;
		holding.process |= inner_pid && java_process_pid(vm, *object) == inner_pid;
	}
	return holding;
}

struct holding thread_holds_in_variables(struct wait_context *context, const struct snapshot_thread *thread,
                                         const struct relative *child, int fd)
{
	_cleanup_(vector_done) struct address_vector objects = {0};
	add_variables(context->snapshot->vm, thread, &objects);
	return find_among(context->snapshot->vm, &objects, child->inner_pid, fd);
}

struct holding thread_holds_in_fields(struct wait_context *context, const struct snapshot_thread *thread,
                                      const struct relative *child, int fd)
{
	struct vm *vm = context->snapshot->vm;
	_cleanup_(vector_done) struct address_vector variables = {0}, objects = {0};
	add_variables(vm, thread, &variables);
	add_statics(vm, thread, &objects);
	add_fields(context, &objects, &objects);
	add_fields(context, &variables, &objects);
	return find_among(vm, &objects, child->inner_pid, fd);
}

bool thread_holds_descriptor(struct wait_context *context, const struct snapshot_thread *thread, int fd)
{
	_cleanup_(vector_done) struct address_vector objects = {0};
	add_all(context, thread, &objects);
	return find_among(context->snapshot->vm, &objects, 0, fd).stream;
}

/* The threads that hold one thing. */
struct holders {
	const struct relative *awaited; /* the child that all of them wait for, or NULL */
	pid_t newest;                   /* the highest tid of those that wait for no child */
};

static void add_holder(struct wait_context *context, const char *topic, uint64_t key,
                       const struct snapshot_thread *thread)
{
	const struct relative *awaited = awaited_child(context, thread).child;
	struct holders *holders;
	bool has_others = RECALL(context, topic, key, holders);
	holders->awaited = has_others && holders->awaited != awaited ? NULL : awaited;
	if (!awaited)
		holders->newest = MAX(holders->newest, thread->unmounted ? TID_MAX : thread->model.tid);
}

static void index_holders(struct wait_context *context)
{
	struct vm *vm = context->snapshot->vm;
	size_t seen = 0;
	/* Unmounted virtual threads come first in the list, and may be too many. */
	for (size_t i = context->snapshot->threads.count; i-- > 0 && seen < OBJECTS_MAX;) {
		const struct snapshot_thread *thread = context->snapshot->threads.items[i];
		_cleanup_(vector_done) struct address_vector objects = {0};
		add_all(context, thread, &objects);
		seen += objects.count;
		FOREACH (object, objects) {
			int fd = java_descriptor(vm, *object);
			pid_t pid = java_process_pid(vm, *object);
			if (fd >= 0)
				add_holder(context, "stream holders", fd, thread);
			if (pid)
				add_holder(context, "process holders", pid, thread);
		}
	}
}

static const struct holders *other_holders(struct wait_context *context, const char *topic, uint64_t key,
                                           const struct relative *child)
{
	const struct holders *holders = map_get(wait_context_map(context, topic), key);
	return holders && holders->awaited != child ? holders : NULL;
}

struct holding others_hold(struct wait_context *context, const struct relative *child, int fd)
{
	bool *indexed;
	if (!RECALL(context, "holders are indexed", 0, indexed))
		index_holders(context);
	const struct holders *of_stream = other_holders(context, "stream holders", fd, child),
			     *of_process = other_holders(context, "process holders", child->inner_pid, child);
	return (struct holding){of_stream != NULL, of_process != NULL, of_process ? of_process->newest : 0};
}
