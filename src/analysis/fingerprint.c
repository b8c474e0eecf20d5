#include "analysis/fingerprint.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/text.h"
#include "model/idioms.h"

/* Callers further out vary with the request that happened to hit the bug. */
#define FRAMES_HASHED 3

static uint64_t hash_frame(uint64_t hash, const struct frame *frame)
{
	if (frame->function)
		return hash_string(hash, frame->function);
	/* Jars unpack their libraries under random names. */
	return hash_number(hash_string(hash, frame->build_id ?: path_basename(frame->module)), frame->offset);
}

static bool hash_frames(const struct thread *thread, size_t first, enum code_origin origin, uint64_t *hash)
{
	size_t count = 0;
	for (size_t i = first; i < thread->frames.count && count < FRAMES_HASHED; i++) {
		const struct frame *frame = thread->frames.items[i];
		/* A native inlined call shows only where there is debug information. */
		if (frame->origin != origin || frame_is(frame, IDIOM_LEFT_OUT_OF_FINGERPRINTS) ||
		    (frame->kind == FRAME_NATIVE && (frame->inlined || !frame->module)))
			continue;
		*hash = hash_frame(*hash, frame);
		count++;
	}
	return count > 0;
}

uint64_t fingerprint_stack(const struct thread *thread, size_t first)
{
	uint64_t hash = HASH_START;
	if (!hash_frames(thread, first, ORIGIN_APPLICATION, &hash))
		hash_frames(thread, first, ORIGIN_JDK, &hash);
	return hash;
}

uint64_t fingerprint_wait(const struct thread *thread)
{
	/* A hang keeps its fingerprint when jhang learns what a library has built on its plain wait. */
	const struct wait *wait = thread->wait;
	const char *kind = wait ? wait_traits(wait->kind)->name : NULL;
	if (wait && wait->plain.is_wait && wait->kind != WAIT_SPIN)
		kind = wait_traits(wait->plain.kind)->name;
	return hash_string(fingerprint_stack(thread, 0), kind);
}

const char *fingerprint_text(struct arena *arena, uint64_t hash)
{
	return arena_printf(arena, "%016" PRIx64, hash);
}
