/* Many small allocations that end together. A zeroed arena is ready for use. */
#pragma once

#include <sys/uio.h>

#include "base/macros.h"

struct arena {
	struct arena_block *blocks;
};

void arena_done(struct arena *arena);

/* Zeroed memory. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t count, size_t size);
void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size);
/* Makes room for that many bytes of allocations to come, and returns it. */
struct iovec arena_reserve(struct arena *arena, size_t size);
/* NULL gives NULL. */
char *arena_strdup(struct arena *arena, const char *text);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) _printf_(2, 3);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))

/* Copies a vector's elements into the arena and points `list`, which has .items and .count, at them. */
#define ARENA_KEEP(arena, list, vector)                                                             \
	((list).items = arena_copy(arena, (vector).items, (vector).count, sizeof(*(vector).items)), \
	 (list).count = (vector).count)
