/* The one way to read a target's memory, whether it is a live process, a core file or a test's buffer. */
#pragma once

#include <sys/uio.h>

#include "base/macros.h"

struct memory {
	/* Reads exactly size bytes, or returns a negative errno. */
	int (*read)(struct memory *memory, uint64_t address, void *buffer, size_t size);
	/* Optional. Reads in one go as process_vm_readv does, and returns how many bytes it got. */
	size_t (*gather)(struct memory *memory, const struct iovec *buffers, size_t buffer_count,
	                 const struct iovec *ranges, size_t range_count);
	/* Optional. How many bytes from that address on may be read on a guess. */
	size_t (*size_ahead)(struct memory *memory, uint64_t address);
};

static inline int memory_read(struct memory *memory, uint64_t address, void *buffer, size_t size)
{
	return address + size < address ? -EFAULT : memory->read(memory, address, buffer, size);
}

/* A little-endian number of 1 to 8 bytes, and 0 where it cannot be read. A chain of pointers can so be
 * followed unchecked, and a bad one costs one value. */
static inline uint64_t memory_number(struct memory *memory, uint64_t address, size_t size)
{
	uint64_t value = 0;
	return memory_read(memory, address, &value, size) < 0 ? 0 : value;
}

#define memory_u8(memory, address) ((uint8_t)memory_number(memory, address, 1))
#define memory_u16(memory, address) ((uint16_t)memory_number(memory, address, 2))
#define memory_u32(memory, address) ((uint32_t)memory_number(memory, address, 4))
#define memory_i32(memory, address) ((int32_t)memory_number(memory, address, 4))
#define memory_u64(memory, address) memory_number(memory, address, 8)

/* Reads a C string, cut to fit. Returns its length. */
int memory_string(struct memory *memory, uint64_t address, char *buffer, size_t size);

#define MEMORY_PAGE ((size_t)4096)

/* A copy of some bytes, laid over other memory. `below` may be NULL. */
struct memory_overlay {
	struct memory memory;
	struct memory *below;
	uint64_t address;
	const void *data;
	size_t size;
};
struct memory_overlay memory_overlay(struct memory *below, uint64_t address, const void *data, size_t size);

/* Keeps the pages read most recently, for memory whose every read is a system call. */
struct memory_cache {
	struct memory memory;
	struct memory *below;
	struct cached_page *pages;
	uint64_t generation;
	/* Each generation fills the room from its start, so a cache that is often forgotten touches little.
	 */
	uint8_t *room;
	size_t pages_used;
};
void memory_cache_init(struct memory_cache *cache, struct memory *below);
/* Only a hint: the `size` bytes at each of these addresses are about to be read. */
void memory_cache_prefetch(struct memory_cache *cache, const uint64_t *addresses, size_t count, size_t size);
void memory_cache_forget(struct memory_cache *cache);
void memory_cache_done(struct memory_cache *cache);
