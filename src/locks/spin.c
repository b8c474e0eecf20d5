/* Spin locks, whose waiters run. */
#include "locks/spin.h"

#include "base/hash.h"
#include "base/text.h"
#include "locks/decoders.h"
#include "locks/describe.h"
#include "stack/query.h"
#include "stack/recover.h"

#define SPIN_FUNCTION "pthread_spin_lock"
#define SCANNED_WORDS (4 * KIB)
#define WORD_READS 100

bool decode_spin(struct wait_context *context, struct snapshot_thread *thread)
{
	const struct stack_frame *top = thread->stack.items;
	if (!thread->stack.count || !stack_frame_in_libc(top) ||
	    !streq(stack_frame_symbol(top), SPIN_FUNCTION) ||
	    !register_known(&thread->registers, CPU_FIRST_ARGUMENT))
		return false;

	uint64_t lock = thread->registers.value[CPU_FIRST_ARGUMENT];
	struct memory *memory = context->snapshot->target->memory;
	/* Every release and every new attempt changes the word, so a lock in use does not read the same for
	 * long. */
	uint32_t word = memory_u32(memory, lock);
	for (int i = 0; i < WORD_READS; i++)
		if (memory_u32(memory, lock) != word)
			return false;

	thread->wait = (struct wait){.kind = WAIT_SPIN, .address = lock};
	thread->lock_identity = lock;
	thread->lock_epoch = UINT64_C(1) << 32 | word;
	wait_name_variable(context, &thread->wait);
	return true;
}

/* Where its native frames begin. */
static uint64_t native_stack_end(const struct snapshot *snapshot, const struct snapshot_thread *thread)
{
	return thread->java.address ? thread->java.anchor.sp
	                            : kernel_robust_list(snapshot->target, thread->model.tid);
}

uint64_t spin_stack_mark(struct snapshot *snapshot, const struct snapshot_thread *thread)
{
	uint64_t words[SCANNED_WORDS];
	if (memory_read(snapshot->target->memory, native_stack_end(snapshot, thread) - sizeof(words), words,
	                sizeof(words)) < 0)
		return 0;
	for (size_t i = 0; i < SCANNED_WORDS; i++)
		if (recover_is_code(snapshot, words[i]) &&
		    streq(stack_callee(snapshot, words[i]), SPIN_FUNCTION))
			return hash_bytes(HASH_START, words, sizeof(words));
	return 0;
}
