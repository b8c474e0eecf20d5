#include "hotspot/pollers.h"

#include "base/text.h"
#include "hotspot/fields.h"
#include "hotspot/hash-map.h"
#include "hotspot/statics.h"

#define POLLER_CLASS "sun.nio.ch.Poller"
#define POLLERS_MAX 1024

void pollers_done(struct pollers *pollers)
{
	map_done(&pollers->descriptors);
	pollers->is_read = false;
}

/* JDK 22 moved the two arrays into an object, and JDK 27 renamed that. */
static uint64_t poller_collection(struct vm *vm, bool writes)
{
	uint64_t klass = class_of_jdk(vm, POLLER_CLASS);
	uint64_t both = class_static_reference(vm, klass, "POLLER_GROUP")
	                        ?: class_static_reference(vm, klass, "POLLERS");
	return both ? field_object(vm, both, writes ? "writePollers" : "readPollers")
	            : class_static_reference(vm, klass, writes ? "WRITE_POLLERS" : "READ_POLLERS");
}

static void add_table(struct vm *vm, uint64_t poller, struct address_vector *tables)
{
	VECTOR_ADD(tables, hash_map_table(vm, object_reference(vm, poller, POLLER_CLASS, "map")));
}

/* The table of each poller's map from descriptors to threads. */
static void list_tables(struct vm *vm, bool writes, struct address_vector *tables)
{
	uint64_t collection = poller_collection(vm, writes);
	if (starts_with(object_class_name(vm, collection), "[")) {
		for (size_t i = MIN(array_length(vm, collection), POLLERS_MAX); i-- > 0;)
			add_table(vm, array_reference(vm, collection, i), tables);
		return;
	}
	/* Where each carrier has a poller of its own, they are in a set. */
	_cleanup_(vector_done) struct address_vector nodes = {0};
	uint64_t set = hash_map_table(vm, collection);
	for (size_t i = MIN(hash_map_bucket_count(vm, set), 4 * POLLERS_MAX); i-- > 0;) {
		hash_map_bucket(vm, set, i, &nodes);
		FOREACH (node, nodes)
			add_table(vm, object_reference(vm, *node, HASH_MAP_NODE, "key"), tables);
	}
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
	_cleanup_(vector_done) struct address_vector tables = {0}, nodes = {0};
	list_tables(vm, writes, &tables);
	FOREACH (table, tables) {
		hash_map_look_up(vm, *table, spread(fd), &nodes);
		FOREACH (node, nodes)
			if (hash_map_node_hash(vm, *node) == spread(fd) &&
			    object_reference(vm, *node, HASH_MAP_NODE, "val") == thread_object)
				return *node;
	}
	return 0;
}

static void read_pollers(struct pollers *pollers, struct vm *vm, bool writes)
{
	_cleanup_(vector_done) struct address_vector tables = {0};
	list_tables(vm, writes, &tables);
	FOREACH (table, tables)
		note_descriptors(pollers, vm, *table);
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
