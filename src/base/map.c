#include "base/map.h"

#include "base/alloc.h"

/* Keys are aligned addresses, so their low bits alone would crowd a few buckets. */
#define HASH_FUNCTION(key, length, hash) ((hash) = (*(const uint64_t *)(key)*0x9e3779b97f4a7c15) >> 32)
#define uthash_fatal(message) out_of_memory()
#include <uthash.h>

struct map_entry {
	uint64_t key;
	void *value;
	UT_hash_handle hh;
};

void map_done(struct map *map)
{
	HASH_CLEAR(hh, map->entries);
	arena_done(&map->arena);
}

static struct map_entry *find_entry(const struct map *map, uint64_t key)
{
	struct map_entry *entry;
	HASH_FIND(hh, map->entries, &key, sizeof(key), entry);
	return entry;
}

void *map_get(const struct map *map, uint64_t key)
{
	struct map_entry *entry = find_entry(map, key);
	return entry ? entry->value : NULL;
}

void map_put(struct map *map, uint64_t key, void *value)
{
	struct map_entry *entry = find_entry(map, key);
	if (!entry) {
		entry = ARENA_NEW(&map->arena, struct map_entry);
		entry->key = key;
		HASH_ADD(hh, map->entries, key, sizeof(key), entry);
	}
	entry->value = value;
}

bool map_recall(struct map *map, uint64_t key, void *ret, size_t size)
{
	void *kept = map_get(map, key);
	bool known = kept;
	if (!known) {
		kept = arena_alloc(&map->arena, 1, size);
		map_put(map, key, kept);
	}
	memcpy(ret, &kept, sizeof(kept));
	return known;
}
