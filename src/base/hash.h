/* All but the hash_mix functions is FNV-1a. Fingerprints are made with that and compared across hosts and
 * releases, so it cannot change. */
#pragma once

#include "base/macros.h"

#define HASH_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t hash_byte(uint64_t hash, uint8_t byte)
{
	return (hash ^ byte) * UINT64_C(0x100000001b3);
}

static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		hash = hash_byte(hash, ((const uint8_t *)data)[i]);
	return hash;
}

/* The lowest byte goes first, whatever the CPU. */
static inline uint64_t hash_number(uint64_t hash, uint64_t number)
{
	for (size_t i = 0; i < sizeof(number); i++)
		hash = hash_byte(hash, (uint8_t)(number >> (8 * i)));
	return hash;
}

/* Much quicker, for keys that never leave the process. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
	/* Without the product's upper half, the next word could cancel a change in this one's top byte. */
	unsigned __int128 product = (unsigned __int128)(hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* The same for any bytes. */
static inline uint64_t hash_mix_bytes(const void *bytes, size_t size)
{
	uint64_t key = HASH_START + size;
	const char *at = bytes;
	for (uint64_t word; size >= sizeof(word); at += sizeof(word), size -= sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		key = hash_mix(key, word);
	}
	return hash_bytes(key, at, size);
}

/* NULL hashes as the empty string. */
static inline uint64_t hash_string(uint64_t hash, const char *text)
{
	return hash_bytes(hash, text ?: "", strlen(text ?: "") + 1);
}
