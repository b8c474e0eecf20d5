#include "hotspot/hash-map.h"

#define HASH_MAP "java.util.concurrent.ConcurrentHashMap"
#define PLAIN_MAP "java.util.HashMap"
#define BUCKETS_MAX (32 * MIB)
/* The keys that are looked for here have well-spread hashes, so a longer chain is a ring or junk. */
#define CHAIN_MAX 256
#define RESIZES_MAX 4

/* In place of a hash, these mark a concurrent map's node that stands for a whole bucket. */
enum {
	BUCKET_MOVED = -1,
	BUCKET_IS_TREE = -2,
};

uint64_t hash_map_behind(struct vm *vm, uint64_t object)
{
	uint64_t map = object_reference(vm, object, HASH_MAP "$CollectionView", "map")
	                       ?: object_reference(vm, object, "java.util.HashSet", "map");
	return map ?: object;
}

static uint64_t table_field(struct vm *vm, uint64_t map)
{
	map = hash_map_behind(vm, map);
	return object_field(vm, map, HASH_MAP, "table") ?: object_field(vm, map, PLAIN_MAP, "table");
}

bool hash_map_is_known(struct vm *vm, uint64_t map)
{
	return table_field(vm, map);
}

uint64_t hash_map_table(struct vm *vm, uint64_t map)
{
	return heap_reference_at(vm, table_field(vm, map));
}

static uint64_t next_node(struct vm *vm, uint64_t node)
{
	return heap_reference_at(vm, object_field(vm, node, HASH_MAP_NODE, "next")
	                                     ?: object_field(vm, node, PLAIN_MAP "$Node", "next"));
}

size_t hash_map_bucket_count(struct vm *vm, uint64_t table)
{
	size_t count = table ? array_length(vm, table) : 0;
	return count <= BUCKETS_MAX && (count & (count - 1)) == 0 ? count : 0;
}

static void add_bucket(struct vm *vm, uint64_t table, size_t index, int resizes, struct address_vector *nodes)
{
	uint64_t node = table ? array_reference(vm, table, index) : 0;
	int32_t hash = node ? (int32_t)hash_map_node_hash(vm, node) : 0;
	if (hash == BUCKET_MOVED && resizes < RESIZES_MAX) {
		uint64_t doubled = object_reference(vm, node, HASH_MAP "$ForwardingNode", "nextTable");
		add_bucket(vm, doubled, index, resizes + 1, nodes);
		add_bucket(vm, doubled, index + array_length(vm, table), resizes + 1, nodes);
		return;
	}
	if (hash == BUCKET_IS_TREE)
		node = object_reference(vm, node, HASH_MAP "$TreeBin", "first");
	for (int i = 0; node && i < CHAIN_MAX; i++, node = next_node(vm, node))
		VECTOR_ADD(nodes, node);
}

void hash_map_bucket(struct vm *vm, uint64_t table, size_t index, struct address_vector *nodes)
{
	nodes->count = 0;
	add_bucket(vm, table, index, 0, nodes);
}

void hash_map_look_up(struct vm *vm, uint64_t table, uint32_t hash, struct address_vector *nodes)
{
	size_t count = hash_map_bucket_count(vm, table);
	hash_map_bucket(vm, count ? table : 0, hash & (count - 1), nodes);
}
