#include "hotspot/containers.h"

#include "base/text.h"
#include "hotspot/fields.h"
#include "hotspot/hash-map.h"

void array_list_ring(struct vm *vm, uint64_t array, size_t first, size_t count, struct address_vector *items)
{
	size_t length = array ? array_length(vm, array) : 0;
	count = MIN(MIN(count, length), ELEMENTS_MAX);
	for (size_t i = 0; i < count && items->count < ELEMENTS_MAX; i++) {
		uint64_t item = array_reference(vm, array, (first + i) % length);
		if (item)
			VECTOR_ADD(items, item);
	}
}

void container_add_array(struct vm *vm, uint64_t array, struct address_vector *elements)
{
	if (starts_with(object_class_name(vm, array), "[L"))
		array_list_ring(vm, array, 0, ELEMENTS_MAX, elements);
}

static void add_entry(struct vm *vm, uint64_t node, struct container_entries *entries)
{
	uint64_t key = field_object(vm, node, "key");
	uint64_t value = field_object(vm, node, "val") ?: field_object(vm, node, "value");
	if (key)
		VECTOR_ADD(entries, (struct container_entry){key, value, field_int(vm, node, "hash")});
}

bool container_add_entries(struct vm *vm, uint64_t map, struct container_entries *entries)
{
	if (!hash_map_is_known(vm, map))
		return false;
	uint64_t table = hash_map_table(vm, map);
	size_t buckets = MIN(hash_map_bucket_count(vm, table), ELEMENTS_MAX);
	_cleanup_(vector_done) struct address_vector nodes = {0};
	for (size_t i = 0, seen = 0; i < buckets && seen < ELEMENTS_MAX; i++, seen += nodes.count) {
		hash_map_bucket(vm, table, i, &nodes);
		FOREACH (node, nodes)
			add_entry(vm, *node, entries);
	}
	return true;
}

bool container_add_queued(struct vm *vm, uint64_t queue, struct address_vector *elements)
{
	if (object_is(vm, queue, CONCURRENT "ArrayBlockingQueue")) {
		container_add_array(vm, object_follow(vm, queue, "items"), elements);
		return true;
	}
	if (!object_is(vm, queue, CONCURRENT "LinkedBlockingQueue"))
		return false;
	/* A node that has just left the queue has no item. */
	uint64_t node = object_follow(vm, queue, "head.next");
	for (uint64_t item; elements->count < ELEMENTS_MAX && (item = object_follow(vm, node, "item"));
	     node = object_follow(vm, node, "next"))
		VECTOR_ADD(elements, item);
	return true;
}

int64_t container_size(struct vm *vm, uint64_t container)
{
	int64_t size = -1;
	container = hash_map_behind(vm, container);
	if (object_is(vm, container, CONCURRENT "LinkedBlockingQueue"))
		object_follow_number(vm, container, "count.value", 4, &size);
	else if (!object_follow_number(vm, container, "count", 4, &size))
		object_follow_number(vm, container, "size", 4, &size);
	return size;
}
