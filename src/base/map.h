/* A map from 64-bit keys, mostly addresses, to pointers. A zeroed map is empty. */
#pragma once

#include "base/arena.h"

struct map {
	struct map_entry *entries;
	struct arena arena;
};

/* Frees the map, not what its values point to. */
void map_done(struct map *map);
void *map_get(const struct map *map, uint64_t key);
/* Adds or replaces. */
void map_put(struct map *map, uint64_t key, void *value);

/* Points `ret` at the `size` bytes that the map keeps for that key, and frees with itself. Returns false if
 * they are new, and so zero. */
bool map_recall(struct map *map, uint64_t key, void *ret, size_t size);
#define MAP_RECALL(map, key, pointer) map_recall(map, key, &(pointer), sizeof(*(pointer)))
