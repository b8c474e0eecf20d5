#include "loops/in-hand.h"

#include "hotspot/heap-size.h"
#include "hotspot/heap.h"
#include "hotspot/zgc.h"
#include "stack/objects.h"

#define FRAME_WORDS_MAX 64

static void add_address(struct vm *vm, uint64_t address, struct address_vector *objects)
{
	if (heap_may_hold(vm, address))
		VECTOR_ADD(objects, address);
}

static void add_word(struct vm *vm, uint64_t word, struct address_vector *objects)
{
	add_address(vm, word, objects);
	if (vm->zgc)
		add_address(vm, zgc_resolve(vm, word), objects);
	if (vm->references.used) {
		add_address(vm, heap_widen(vm, (uint32_t)word), objects);
		add_address(vm, heap_widen(vm, word >> 32), objects);
	}
}

void objects_in_hand(struct vm *vm, const struct snapshot_thread *thread, const struct stack_frame *frame,
                     struct address_vector *objects)
{
	if (frame->java->kind == CODE_INTERPRETED) {
		java_call_objects(vm, &(struct java_call){thread, frame, 0, frame->java->frames.items[0]},
		                  objects);
		return;
	}
	for (int i = 0; frame == thread->stack.items && i < CPU_REGISTERS; i++)
		add_word(vm, register_or_zero(&thread->registers, i), objects);

	uint64_t base = stack_frame_base(thread, frame);
	/* One variable lives in the frame pointer, which a callee saves as it builds its frame. */
	add_word(vm, memory_u64(vm->recent, stack_frame_fp_slot(thread, frame) ?: base - 16), objects);
	if (frame == thread->stack.items + 1)
		add_word(vm, register_or_zero(&thread->registers, CPU_FP), objects);

	/* The last two words are the caller's. */
	for (int64_t i = 0; i < MIN(frame->java->frame_size / 8 - 2, FRAME_WORDS_MAX); i++)
		add_word(vm, memory_u64(vm->recent, base + 8 * i), objects);
}
