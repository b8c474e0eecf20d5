#include "base/memory.h"

#include "base/alloc.h"

#define CACHED_PAGES 1021
#define NO_PAGE UINT64_MAX
/* The most pages that one system call fetches. */
#define PREFETCH_MAX 128
/* After this many pages in a row, a cache takes the next ones along, which is cheaper for each page. */
#define RUN_PAGES 4
#define PAGES_AHEAD 16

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

/* Most reads are of one word, which needs no call. */
static void copy_bytes(void *to, const void *from, size_t size)
{
	if (size == sizeof(uint64_t))
		memcpy(to, from, sizeof(uint64_t));
	else
		memcpy(to, from, size);
}

static int overlay_read(struct memory *memory, uint64_t address, void *buffer, size_t size)
{
	const struct memory_overlay *overlay = (struct memory_overlay *)memory;
	uint64_t offset = address - overlay->address;
	if (offset < overlay->size && size <= overlay->size - offset) {
		copy_bytes(buffer, (const char *)overlay->data + offset, size);
		return 0;
	}
	return overlay->below ? memory_read(overlay->below, address, buffer, size) : -EFAULT;
}

struct memory_overlay memory_overlay(struct memory *below, uint64_t address, const void *data, size_t size)
{
	return (struct memory_overlay){{overlay_read}, below, address, data, size};
}

static struct cached_page *slot_for(struct memory_cache *cache, uint64_t address)
{
	return &cache->pages[address / MEMORY_PAGE % CACHED_PAGES];
}

static bool holds(const struct memory_cache *cache, const struct cached_page *slot, uint64_t address)
{
	return slot->generation == cache->generation && slot->address == address;
}

/* Gives the slot to that page. Returns false if it had it already. */
static bool claim(struct memory_cache *cache, struct cached_page *slot, uint64_t address)
{
	if (holds(cache, slot, address))
		return false;
	if (slot->generation != cache->generation)
		slot->data = cache->room + MEMORY_PAGE * cache->pages_used++;
	*slot = (struct cached_page){address, cache->generation, slot->data};
	return true;
}

struct prefetch {
	struct cached_page *slots[PREFETCH_MAX];
	struct iovec buffers[PREFETCH_MAX], ranges[PREFETCH_MAX];
	size_t page_count, range_count;
};

static void add_page(struct prefetch *prefetch, struct cached_page *slot)
{
	prefetch->slots[prefetch->page_count] = slot;
	prefetch->buffers[prefetch->page_count++] = (struct iovec){slot->data, MEMORY_PAGE};
	/* The kernel's cost is mostly for each range, and less for each page. */
	struct iovec *last = prefetch->range_count ? &prefetch->ranges[prefetch->range_count - 1] : NULL;
	if (last && (uintptr_t)last->iov_base + last->iov_len == slot->address)
		last->iov_len += MEMORY_PAGE;
	else
		prefetch->ranges[prefetch->range_count++] =
			(struct iovec){(void *)(uintptr_t)slot->address, MEMORY_PAGE};
}

void memory_cache_prefetch(struct memory_cache *cache, const uint64_t *addresses, size_t count, size_t size)
{
	if (!cache->below->gather)
		return;
	struct prefetch prefetch = {0};
	for (size_t i = 0; i < count; i++)
		for (uint64_t page = addresses[i] - addresses[i] % MEMORY_PAGE;
		     page < addresses[i] + size && prefetch.page_count < PREFETCH_MAX; page += MEMORY_PAGE)
			if (claim(cache, slot_for(cache, page), page))
				add_page(&prefetch, slot_for(cache, page));

	size_t got = cache->below->gather(cache->below, prefetch.buffers, prefetch.page_count,
	                                  prefetch.ranges, prefetch.range_count);
	/* It ends at the first page that cannot be read. */
	for (size_t i = got / MEMORY_PAGE; i < prefetch.page_count; i++)
		prefetch.slots[i]->address = NO_PAGE;
}

static void read_ahead_of_a_run(struct memory_cache *cache, uint64_t address)
{
	if (!cache->below->size_ahead)
		return;
	for (size_t i = 1; i <= RUN_PAGES; i++) {
		uint64_t before = address - i * MEMORY_PAGE;
		if (!holds(cache, slot_for(cache, before), before))
			return;
	}
	size_t size = cache->below->size_ahead(cache->below, address);
	memory_cache_prefetch(cache, &address, 1, MIN(size, PAGES_AHEAD * MEMORY_PAGE));
}

static const struct cached_page *cached_page(struct memory_cache *cache, uint64_t address)
{
	struct cached_page *page = slot_for(cache, address);
	if (holds(cache, page, address))
		return page;
	read_ahead_of_a_run(cache, address);
	if (claim(cache, page, address))
		page->result = memory_read(cache->below, address, page->data, MEMORY_PAGE);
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
		copy_bytes((char *)buffer + done, page->data + offset, step);
	}
	return 0;
}

void memory_cache_init(struct memory_cache *cache, struct memory *below)
{
	*cache = (struct memory_cache){{cache_read},
	                               below,
	                               xcalloc(CACHED_PAGES, sizeof(*cache->pages)),
	                               1,
	                               xreallocarray(NULL, CACHED_PAGES, MEMORY_PAGE)};
}

void memory_cache_forget(struct memory_cache *cache)
{
	cache->generation++;
	cache->pages_used = 0;
}

void memory_cache_done(struct memory_cache *cache)
{
	free(TAKE_PTR(cache->room));
	free(TAKE_PTR(cache->pages));
}
