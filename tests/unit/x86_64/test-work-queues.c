/* Executors' queues, whole and damaged, over a made-up JVM. */
#include "hotspot/containers.h"
#include "hotspot/fields.h"
#include "locks/context.h"
#include "made-up-jvm.h"
#include "pools/executors/work-queue.h"

static uint64_t add_node(struct world *world, uint64_t next)
{
	uint64_t node = add_object(world, add_class(world, "Node", 0, STRINGS("item", "next")));
	set_field(world, node, "item", add_object(world, add_class(world, "Task", 0, NO_FIELDS)));
	set_field(world, node, "next", next);
	return node;
}

static uint64_t add_deque_class(struct world *world)
{
	return add_class(world, CONCURRENT "LinkedBlockingDeque", 0, STRINGS("first", "count", "capacity"));
}

static uint64_t add_deque(struct world *world, uint64_t klass, uint64_t first, uint64_t capacity)
{
	uint64_t deque = add_object(world, klass);
	set_field(world, deque, "first", first);
	set_field(world, deque, "count", 2);
	set_field(world, deque, "capacity", capacity);
	return deque;
}

static size_t count_listed(struct world *world, uint64_t queue)
{
	_cleanup_(vector_done) struct address_vector tasks = {0};
	memory_cache_forget(&world->target.recent);
	work_queue_read(world->snapshot.vm, queue, &tasks);
	return tasks.count;
}

static bool takes_all(struct world *world, uint64_t queue)
{
	memory_cache_forget(&world->target.recent);
	return work_queue_read(world->snapshot.vm, queue, NULL).takes_all;
}

static void a_walk_ends_at_a_taken_node_and_survives_a_ring(void **state)
{
	JVM(world);
	uint64_t last = add_node(world, 0), first = add_node(world, last);
	uint64_t deque = add_deque(world, add_deque_class(world), first, INT32_MAX);
	assert_int_equal(count_listed(world, deque), 2);
	set_field(world, last, "next", last);
	assert_int_equal(count_listed(world, deque), 2);
	set_field(world, last, "next", first);
	assert_int_equal(count_listed(world, deque), ELEMENTS_MAX);
}

static void only_the_jdks_own_unbounded_queue_is_sure_to_take_every_task(void **state)
{
	JVM(world);
	uint64_t klass = add_deque_class(world), subclass = add_class(world, "Eager", klass, NO_FIELDS);
	assert_true(takes_all(world, add_deque(world, klass, 0, INT32_MAX)));
	assert_false(takes_all(world, add_deque(world, klass, 0, 100)));
	assert_false(takes_all(world, add_deque(world, subclass, 0, INT32_MAX)));
}

static void an_unknown_queue_or_version_is_empty(void **state)
{
	JVM(world);
	uint64_t unknown = add_class(world, "org.example.Queue", 0, STRINGS("count"));
	uint64_t changed =
		add_class(world, "org.jctools.queues.BaseMpscLinkedArrayQueue", 0, STRINGS("producerIndex"));
	uint64_t queues[] = {0, add_object(world, unknown), add_object(world, changed)};
	set_field(world, queues[1], "count", 8);
	set_field(world, queues[2], "producerIndex", 8);
	for (size_t i = 0; i < ELEMENTS(queues); i++)
		assert_int_equal(work_queue_read(world->snapshot.vm, queues[i], NULL).length, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_walk_ends_at_a_taken_node_and_survives_a_ring),
		cmocka_unit_test(only_the_jdks_own_unbounded_queue_is_sure_to_take_every_task),
		cmocka_unit_test(an_unknown_queue_or_version_is_empty),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
