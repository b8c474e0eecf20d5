#include "pools/lenders/containers.h"

#include "base/text.h"

#define ELEMENTS_MAX 65536

static uint64_t without_set(struct vm *vm, uint64_t container)
{
	return object_reference(vm, container, "java.util.HashSet", "map") ?: container;
}

bool container_add_entries(struct vm *vm, uint64_t map, struct container_entries *entries)
{
	map = without_set(vm, map);
	bool is_concurrent = object_is(vm, map, "java.util.concurrent.ConcurrentHashMap");
	if (!is_concurrent && !object_is(vm, map, "java.util.HashMap"))
		return false;

	_cleanup_(vector_done) struct address_vector bins = {0};
	container_add_array(vm, object_follow(vm, map, "table"), &bins);
	FOREACH (bin, bins) {
		/* A bin that has become a tree keeps its list as well. */
		uint64_t node = object_follow(vm, *bin, "first") ?: *bin;
		for (; node && entries->count < ELEMENTS_MAX; node = object_follow(vm, node, "next")) {
			uint64_t key = object_follow(vm, node, "key");
			if (!key)
				break;
			VECTOR_ADD(entries,
			           (struct container_entry){
					   key, object_follow(vm, node, is_concurrent ? "val" : "value"),
					   memory_u32(vm->recent, object_any_field(vm, node, "hash"))});
		}
	}
	return true;
}

void container_add_array(struct vm *vm, uint64_t array, struct address_vector *elements)
{
	if (!starts_with(class_name(vm, object_class(vm, array)), "[L"))
		return;
	for (size_t i = 0, length = MIN(array_length(vm, array), ELEMENTS_MAX); i < length; i++) {
		uint64_t element = array_reference(vm, array, i);
		if (element)
			VECTOR_ADD(elements, element);
	}
}

bool container_add_queued(struct vm *vm, uint64_t queue, struct address_vector *elements)
{
	if (object_is(vm, queue, "java.util.concurrent.ArrayBlockingQueue")) {
		container_add_array(vm, object_follow(vm, queue, "items"), elements);
		return true;
	}
	if (!object_is(vm, queue, "java.util.concurrent.LinkedBlockingQueue"))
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
	container = without_set(vm, container);
	if (object_is(vm, container, "java.util.concurrent.LinkedBlockingQueue"))
		object_follow_number(vm, container, "count.value", 4, &size);
	else if (!object_follow_number(vm, container, "count", 4, &size))
		object_follow_number(vm, container, "size", 4, &size);
	return size;
}
