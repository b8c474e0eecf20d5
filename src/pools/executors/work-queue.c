#include "pools/executors/work-queue.h"

#include "base/log.h"
#include "base/text.h"
#include "hotspot/containers.h"
#include "hotspot/fields.h"
#include "hotspot/statics.h"
#include "locks/context.h"

#define SUBMITTERS_MAX (64 * KIB)

static size_t at_least_0(int64_t number)
{
	return number > 0 ? number : 0;
}

/* A node that was taken meanwhile points at itself. */
static uint64_t next_node(struct vm *vm, uint64_t node)
{
	uint64_t next = field_object(vm, node, "next");
	return next == node ? 0 : next;
}

/* In a transfer queue, a node may also stand for a consumer. */
static bool is_request(struct vm *vm, uint64_t node)
{
	uint64_t is_data = object_any_field(vm, node, "isData");
	return is_data && !memory_u8(vm->recent, is_data);
}

/* Returns how many it found. */
static size_t follow_nodes(struct vm *vm, uint64_t node, struct address_vector *tasks)
{
	size_t count = 0;
	for (size_t steps = 0; node && steps < ELEMENTS_MAX; steps++, node = next_node(vm, node)) {
		uint64_t item = field_object(vm, node, "item");
		if (!item || item == node || is_request(vm, node))
			continue;
		count++;
		if (tasks)
			VECTOR_ADD(tasks, item);
	}
	return count;
}

static struct work_queue read_linked(struct vm *vm, uint64_t queue, struct address_vector *tasks)
{
	const char *class = CONCURRENT "LinkedBlockingQueue";
	uint64_t head = object_reference(vm, queue, class, "head");
	if (tasks)
		follow_nodes(vm, head, tasks);
	return (struct work_queue){
		at_least_0(field_int(vm, object_reference(vm, queue, class, "count"), "value")),
		object_number(vm, queue, class, "capacity", 4) == INT32_MAX, head};
}

static struct work_queue read_deque(struct vm *vm, uint64_t queue, struct address_vector *tasks)
{
	const char *class = CONCURRENT "LinkedBlockingDeque";
	uint64_t first = object_reference(vm, queue, class, "first");
	if (tasks)
		follow_nodes(vm, first, tasks);
	return (struct work_queue){object_number(vm, queue, class, "count", 4),
	                           object_number(vm, queue, class, "capacity", 4) == INT32_MAX, first};
}

/* It keeps no count. */
static struct work_queue read_uncounted(struct vm *vm, uint64_t queue, struct address_vector *tasks)
{
	uint64_t node = field_object(vm, queue, "head");
	size_t length = follow_nodes(vm, node, tasks);
	/* The head may lag by a node that was taken. */
	return (struct work_queue){length, true, node ^ field_object(vm, node, "item")};
}

static struct work_queue read_array(struct vm *vm, uint64_t queue, struct address_vector *tasks)
{
	const char *class = CONCURRENT "ArrayBlockingQueue";
	size_t count = object_number(vm, queue, class, "count", 4);
	size_t first = object_number(vm, queue, class, "takeIndex", 4);
	if (tasks)
		array_list_ring(vm, object_reference(vm, queue, class, "items"), first, count, tasks);
	return (struct work_queue){count, false, first};
}

static struct work_queue read_priority(struct vm *vm, uint64_t queue, struct address_vector *tasks)
{
	const char *class = CONCURRENT "PriorityBlockingQueue";
	size_t count = object_number(vm, queue, class, "size", 4);
	uint64_t heap = object_reference(vm, queue, class, "queue");
	if (tasks)
		array_list_ring(vm, heap, 0, count, tasks);
	return (struct work_queue){count, true, count && heap ? array_reference(vm, heap, 0) : 0};
}

static struct work_queue read_jetty(struct vm *vm, uint64_t queue, struct address_vector *tasks)
{
	uint64_t klass = class_ancestor_ending(vm, object_class(vm, queue), ".BlockingArrayQueue");
	uint64_t head_offset = class_static_field(vm, klass, "HEAD_OFFSET");
	uint64_t indexes = field_object(vm, queue, "_indexes");
	if (!object_has_fields(vm, queue, STRINGS("_size", "_elements")) ||
	    (!(head_offset && indexes) && !object_has_fields(vm, queue, STRINGS("_head"))))
		return (struct work_queue){0};

	uint32_t first = indexes ? array_int(vm, indexes, memory_u32(vm->recent, head_offset))
	                         : field_int(vm, queue, "_head");
	size_t count = at_least_0(field_int(vm, field_object(vm, queue, "_size"), "value"));
	if (tasks)
		array_list_ring(vm, field_object(vm, queue, "_elements"), first, count, tasks);
	return (struct work_queue){count, false, first};
}

/* The last element of each array leads to the next. Where the producers went on to that, they left a plain
 * Object in place of a task. */
static void list_chunks(struct vm *vm, uint64_t chunk, size_t count, struct address_vector *tasks)
{
	size_t end = MIN(tasks->count + count, ELEMENTS_MAX);
	for (size_t read = 0; chunk && tasks->count < end && read < 2 * ELEMENTS_MAX;) {
		uint64_t array =
			object_reference(vm, chunk, CONCURRENT "atomic.AtomicReferenceArray", "array")
				?: chunk;
		size_t length = array_length(vm, array);
		if (length < 2)
			return;
		array_list_ring(vm, array, 0, length - 1, tasks);
		chunk = array_reference(vm, array, length - 1);
		read += length;
	}
}

/* JCTools' queue of linked arrays, which Netty uses. Its indexes count in twos. */
static struct work_queue read_jctools(struct vm *vm, uint64_t queue, struct address_vector *tasks)
{
	if (!object_has_fields(vm, queue, STRINGS("consumerIndex", "producerIndex", "consumerBuffer")))
		return (struct work_queue){0};
	uint64_t taken = field_long(vm, queue, "consumerIndex");
	size_t count = at_least_0((int64_t)(field_long(vm, queue, "producerIndex") - taken) / 2);
	if (tasks && count)
		list_chunks(vm, field_object(vm, queue, "consumerBuffer"), 2 * MIN(count, ELEMENTS_MAX),
		            tasks);
	return (struct work_queue){count, false, taken};
}

static const struct {
	const char *class; /* how its name ends */
	struct work_queue (*read)(struct vm *vm, uint64_t queue, struct address_vector *tasks);
} kinds[] = {
	{CONCURRENT "LinkedBlockingQueue", read_linked},
	{CONCURRENT "LinkedBlockingDeque", read_deque},
	{CONCURRENT "LinkedTransferQueue", read_uncounted},
	{CONCURRENT "ConcurrentLinkedQueue", read_uncounted},
	{CONCURRENT "ArrayBlockingQueue", read_array},
	{CONCURRENT "PriorityBlockingQueue", read_priority},
	{".jetty.util.BlockingArrayQueue", read_jetty},
	{".BaseMpscLinkedArrayQueue", read_jctools},
	{".BaseMpscLinkedAtomicArrayQueue", read_jctools},
	{".BaseMpscLinkedVarHandleArrayQueue", read_jctools},
};

struct work_queue work_queue_read(struct vm *vm, uint64_t queue, struct address_vector *tasks)
{
	uint64_t klass = object_class(vm, queue);
	for (size_t i = 0; i < ELEMENTS(kinds); i++) {
		uint64_t known = class_ancestor_ending(vm, klass, kinds[i].class);
		if (!known)
			continue;
		struct work_queue read = kinds[i].read(vm, queue, tasks);
		/* A subclass may refuse tasks to make its pool grow, as Tomcat's does. */
		read.takes_all &= known == klass;
		return read;
	}
	if (!object_is(vm, queue, CONCURRENT "SynchronousQueue"))
		log_debug("a pool's %s is taken to be empty: that kind of queue is unknown",
		          class_name(vm, klass) ?: "queue");
	return (struct work_queue){0};
}

void work_queue_list_submitters(struct vm *vm, uint64_t queue, struct address_vector *threads)
{
	uint64_t transferer = object_reference(vm, queue, CONCURRENT "SynchronousQueue", "transferer");
	uint64_t node = field_object(vm, transferer, "head");
	for (size_t steps = 0; node && steps < SUBMITTERS_MAX; steps++, node = next_node(vm, node)) {
		uint64_t thread = field_object(vm, node, "waiter"), item = field_object(vm, node, "item");
		if (thread && item && item != node && !is_request(vm, node))
			VECTOR_ADD(threads, thread);
	}
}
