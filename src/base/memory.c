#include "base/memory.h"

#include "base/alloc.h"

#define CACHED_PAGES 1021

struct cached_page {
	uint64_t address, generation;
	uint8_t *data;
	int result;
};

int memory_string(struct memory *memory, uint64_t address, char *buffer, size_t size)
{
	size_t length = 0;
	while (length < size - 1) {
		/* The string may end just before an unmapped page. */
		size_t step =
			MIN(MIN(size - 1 - length, 128), MEMORY_PAGE - (address + length) % MEMORY_PAGE);
		int r = memory_read(memory, address + length, buffer + length, step);
		if (r < 0) {
			buffer[0] = '\0';
			return r;
		}
		size_t found = strnlen(buffer + length, step);
		length += found;
		if (found < step)
			break;
	}
	buffer[length] = '\0';
	return (int)length;
}

static int overlay_read(struct memory *memory, uint64_t address, void *buffer, size_t size)
{
	const struct memory_overlay *overlay = (struct memory_overlay *)memory;
	uint64_t offset = address - overlay->address;
	if (offset < overlay->size && size <= overlay->size - offset) {
		memcpy(buffer, (const char *)overlay->data + offset, size);
		return 0;
	}
	return overlay->below ? memory_read(overlay->below, address, buffer, size) : -EFAULT;
}

struct memory_overlay memory_overlay(struct memory *below, uint64_t address, const void *data, size_t size)
{
	return (struct memory_overlay){{overlay_read}, below, address, data, size};
}

static const struct cached_page *cached_page(struct memory_cache *cache, uint64_t address)
{
	struct cached_page *page = &cache->pages[address / MEMORY_PAGE % CACHED_PAGES];
	if (page->generation != cache->generation || page->address != address) {
		page->data = page->data ?: xcalloc(1, MEMORY_PAGE);
		page->address = address;
		page->generation = cache->generation;
		page->result = memory_read(cache->below, address, page->data, MEMORY_PAGE);
	}
	return page;
}

static int cache_read(struct memory *memory, uint64_t address, void *buffer, size_t size)
{
	struct memory_cache *cache = (struct memory_cache *)memory;
	if (size > MEMORY_PAGE)
		return memory_read(cache->below, address, buffer, size);

	for (size_t done = 0, step; done < size; done += step) {
		size_t offset = (address + done) % MEMORY_PAGE;
		const struct cached_page *page = cached_page(cache, address + done - offset);
		if (page->result < 0)
			return page->result;
		step = MIN(size - done, MEMORY_PAGE - offset);
		memcpy((char *)buffer + done, page->data + offset, step);
	}
	return 0;
}

void memory_cache_init(struct memory_cache *cache, struct memory *below)
{
	*cache = (struct memory_cache){{cache_read}, below, xcalloc(CACHED_PAGES, sizeof(*cache->pages)), 1};
}

void memory_cache_forget(struct memory_cache *cache)
{
	cache->generation++;
}

void memory_cache_done(struct memory_cache *cache)
{
	for (size_t i = 0; cache->pages && i < CACHED_PAGES; i++)
		free(cache->pages[i].data);
	free(TAKE_PTR(cache->pages));
}
