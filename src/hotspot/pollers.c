#include "hotspot/pollers.h"

#include "hotspot/hash-map.h"
#include "hotspot/statics.h"

#define POLLER_CLASS "sun.nio.ch.Poller"
#define POLLERS_MAX 1024

void pollers_done(struct pollers *pollers)
{
	map_done(&pollers->descriptors);
	pollers->is_read = false;
}

/* JDK 22 moved the two arrays into an object. */
static uint64_t poller_array(struct vm *vm, bool writes)
{
	uint64_t klass = class_of_jdk(vm, POLLER_CLASS), both = class_static_reference(vm, klass, "POLLERS");
	return both ? object_reference(vm, both, POLLER_CLASS "$Pollers",
	                               writes ? "writePollers" : "readPollers")
	            : class_static_reference(vm, klass, writes ? "WRITE_POLLERS" : "READ_POLLERS");
}

static size_t poller_count(struct vm *vm, uint64_t array)
{
	return array ? MIN(array_length(vm, array), POLLERS_MAX) : 0;
}

/* Of a map from descriptors to threads. */
static uint64_t poller_table(struct vm *vm, uint64_t array, size_t index)
{
	return hash_map_table(vm,
	                      object_reference(vm, array_reference(vm, array, index), POLLER_CLASS, "map"));
}

/* What the map makes of an Integer's hash. Applied again, it gives back the number. */
static uint32_t spread(uint32_t number)
{
	return number ^ number >> 16;
}

static void note_descriptors(struct pollers *pollers, struct vm *vm, uint64_t table)
{
	_cleanup_(vector_done) struct address_vector nodes = {0};
	for (size_t i = hash_map_bucket_count(vm, table); i-- > 0;) {
		hash_map_bucket(vm, table, i, &nodes);
		FOREACH (node, nodes) {
			int *fd;
			MAP_RECALL(&pollers->descriptors,
			           thread_object_tid(vm, object_reference(vm, *node, HASH_MAP_NODE, "val")),
			           fd);
			*fd = (int)spread(hash_map_node_hash(vm, *node));
		}
	}
}

static uint64_t find_request(struct vm *vm, bool writes, int fd, uint64_t thread_object)
{
	_cleanup_(vector_done) struct address_vector nodes = {0};
	uint64_t array = poller_array(vm, writes);
	for (size_t i = poller_count(vm, array); i-- > 0;) {
		hash_map_look_up(vm, poller_table(vm, array, i), spread(fd), &nodes);
		FOREACH (node, nodes)
			if (hash_map_node_hash(vm, *node) == spread(fd) &&
			    object_reference(vm, *node, HASH_MAP_NODE, "val") == thread_object)
				return *node;
	}
	return 0;
}

static void read_pollers(struct pollers *pollers, struct vm *vm, bool writes)
{
	for (size_t i = poller_count(vm, poller_array(vm, writes)); i-- > 0;)
		note_descriptors(pollers, vm, poller_table(vm, poller_array(vm, writes), i));
}

struct poll_request pollers_find(struct pollers *pollers, struct vm *vm, uint64_t thread_object)
{
	if (!TAKE(pollers->is_read, true)) {
		read_pollers(pollers, vm, false);
		read_pollers(pollers, vm, true);
	}
	const int *fd = map_get(&pollers->descriptors, thread_object_tid(vm, thread_object));
	if (!fd)
		return (struct poll_request){0};
	uint64_t reads = find_request(vm, false, *fd, thread_object);
	return (struct poll_request){reads ?: find_request(vm, true, *fd, thread_object), *fd, !reads};
}
