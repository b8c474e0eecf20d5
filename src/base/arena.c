#include "base/arena.h"

#include <stdarg.h>
#include <stddef.h>

#include "base/alloc.h"

#define BLOCK_SIZE (64 * KIB)

struct arena_block {
	struct arena_block *next;
	size_t used, size;
	uint64_t data[];
};

void arena_done(struct arena *arena)
{
	while (arena->blocks)
		free(TAKE(arena->blocks, arena->blocks->next));
}

static struct arena_block *add_block(struct arena_block **link, size_t size)
{
	struct arena_block *block = xcalloc(1, sizeof(*block) + size);
	block->size = size;
	block->next = *link;
	return *link = block;
}

struct iovec arena_reserve(struct arena *arena, size_t size)
{
	return (struct iovec){add_block(&arena->blocks, size)->data, size};
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
	if (__builtin_mul_overflow(count, size, &size) || size > SIZE_MAX / 2)
		out_of_memory();
	size = roundup(size, sizeof(uint64_t));

	struct arena_block *block = arena->blocks;
	if (!block || block->size - block->used < size) {
		bool oversized = size > BLOCK_SIZE / 4;
		/* A large allocation goes behind the current block, which keeps its free space. */
		struct arena_block **link = block && oversized ? &block->next : &arena->blocks;
		block = add_block(link, oversized ? size : BLOCK_SIZE);
	}
	void *start = (char *)block->data + block->used;
	block->used += size;
	return start;
}

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size)
{
	return count ? memcpy(arena_alloc(arena, count, size), items, count * size) : NULL;
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
	return memcpy(arena_alloc(arena, length + 1, 1), text, length);
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	_cleanup_(freep) char *text = NULL;
	va_list arguments;
	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	if (length < 0)
		out_of_memory();
	return arena_strndup(arena, text, length);
}
