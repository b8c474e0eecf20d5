#include "stack/kept.h"

#define FRAMES_MAX 128
#define BYTES_MAX (256 * KIB)

struct kept_frame *kept_stack_add(struct kept_stack *kept, size_t index, const struct registers *registers)
{
	if (kept->frames.count == FRAMES_MAX)
		return NULL;
	return VECTOR_ADD(&kept->frames, (struct kept_frame){index, *registers});
}

void kept_stack_copy(struct kept_stack *kept, struct memory *stack)
{
	uint64_t start = UINT64_MAX, end = 0;
	FOREACH (frame, kept->frames) {
		start = MIN(start, frame->registers.value[CPU_SP]);
		end = MAX(end, frame->caller_sp);
	}
	if (end <= start)
		return;
	size_t size = MIN(end - start, BYTES_MAX);
	kept->start = start;
	kept->bytes = xcalloc(size, 1);
	kept->size = memory_read(stack, start, kept->bytes, size) < 0 ? 0 : size;
}

void kept_stack_free(struct kept_stack *kept)
{
	if (!kept)
		return;
	free(kept->frames.items);
	free(kept->bytes);
	map_done(&kept->releases);
	map_done(&kept->answers);
	free(kept);
}
