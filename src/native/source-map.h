/* From addresses to source lines and inlined calls, through DWARF. */
#pragma once

#include <elfutils/libdw.h>

#include "base/arena.h"
#include "base/vector.h"

struct source_place {
	const char *function; /* readable; NULL if unknown */
	const char *path;     /* the file's own bytes, not repaired */
	int line;
};
VECTOR_TYPE(source_places, struct source_place);

struct source_map;

/* Reads no file but those behind `dwarf`, provided that its alternate file, if it has one, is set. */
struct source_map *source_map_new(Dwarf *dwarf);
void source_map_free(struct source_map *map);

/* Appends the inlined calls at the address, innermost first, and then their function. Appends nothing if the
 * address is not described. */
void source_map_lookup(struct source_map *map, uint64_t address, struct arena *arena,
                       struct source_places *places);
