/* Spin locks, whose waiters run. */
#include "locks/spin.h"

#include <sys/syscall.h>

#include "base/text.h"
#include "base/timespan.h"
#include "locks/decoders.h"
#include "stack/query.h"
#include "stack/recover.h"

#define SPIN_FUNCTION "pthread_spin_lock"
#define SCANNED_WORDS (4 * KIB)

bool decode_spin(struct wait_context *context, struct snapshot_thread *thread)
{
	const struct stack_frame *top = thread->stack.items;
	if (!thread->stack.count || !stack_frame_in_libc(top) ||
	    !streq(stack_frame_symbol(top), SPIN_FUNCTION) || !register_known(&thread->registers, CPU_RDI))
		return false;

	uint64_t lock = thread->registers.value[CPU_RDI];
	struct memory *memory = context->snapshot->target->memory;
	/* Every release and every new attempt changes the word, so a lock in use does not read the same for
	 * long. */
	uint32_t word = memory_u32(memory, lock);
	for (int i = 0; i < 100; i++)
		if (memory_u32(memory, lock) != word)
			return false;

	thread->wait = (struct wait){.kind = WAIT_SPIN, .address = lock};
	thread->lock_identity = lock;
	thread->lock_epoch = UINT64_C(1) << 32 | word;
	wait_name_variable(context, &thread->wait);
	return true;
}

/* Where its native frames begin. glibc keeps a thread's list of robust mutexes just above its stack. */
static uint64_t native_stack_end(const struct snapshot_thread *thread)
{
	uint64_t list = 0, size;
	if (thread->java.address)
		return thread->java.anchor.sp;
	syscall(SYS_get_robust_list, thread->model.tid, &list, &size);
	return list;
}

bool spin_is_likely(struct snapshot *snapshot, const struct snapshot_thread *thread)
{
	struct memory *memory = snapshot->target->memory;
	uint64_t before[SCANNED_WORDS], after[SCANNED_WORDS],
		start = native_stack_end(thread) - sizeof(before);
	if (memory_read(memory, start, before, sizeof(before)) < 0)
		return false;
	for (size_t i = 0; i < SCANNED_WORDS; i++) {
		if (!recover_is_code(snapshot, before[i]) ||
		    !streq(stack_callee(snapshot, before[i]), SPIN_FUNCTION))
			continue;
		sleep_us(20 * MSEC);
		return memory_read(memory, start, after, sizeof(after)) >= 0 &&
		       !memcmp(before, after, sizeof(before));
	}
	return false;
}
