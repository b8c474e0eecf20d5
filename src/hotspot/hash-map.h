/* The buckets of a HashMap or a ConcurrentHashMap, which the program may be changing. */
#pragma once

#include "hotspot/heap.h"

#define HASH_MAP_NODE "java.util.concurrent.ConcurrentHashMap$Node"

/* The map behind a HashSet or a concurrent map's key set, and otherwise the object itself. */
uint64_t hash_map_behind(struct vm *vm, uint64_t object);
bool hash_map_is_known(struct vm *vm, uint64_t map);

/* The array of buckets of a map or such a set. 0 if there is none. */
uint64_t hash_map_table(struct vm *vm, uint64_t map);
size_t hash_map_bucket_count(struct vm *vm, uint64_t table);

/* Replaces `nodes` with those of one bucket. */
void hash_map_bucket(struct vm *vm, uint64_t table, size_t index, struct address_vector *nodes);
/* The same for the bucket in which a node with that `hash` would be. */
void hash_map_look_up(struct vm *vm, uint64_t table, uint32_t hash, struct address_vector *nodes);

static inline uint32_t hash_map_node_hash(struct vm *vm, uint64_t node)
{
	return object_number(vm, node, HASH_MAP_NODE, "hash", 4);
}
