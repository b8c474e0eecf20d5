/* Spin locks, whose waiters run. */
#include "locks/spin.h"

#include <time.h>

#include "base/hash.h"
#include "base/text.h"
#include "locks/decoders.h"
#include "locks/describe.h"
#include "locks/holders.h"
#include "locks/syscall.h"
#include "paths/atomics.h"
#include "paths/spinning.h"
#include "stack/query.h"
#include "stack/recover.h"

#define SPIN_FUNCTION "pthread_spin_lock"
#define SCANNED_WORDS (4 * KIB)
#define WORD_READS 100

/* glibc unlocks with the code that initialises, so a symbol table may give either name. */
static const struct lock_code pthread_code = {
	STRINGS(SPIN_FUNCTION, "pthread_spin_trylock"),
	STRINGS("pthread_spin_unlock", "pthread_spin_init"),
};
static const struct lock_code hand_made_code = {.word = WORD_CLEARED};

/* A release changes the word, so a lock in use does not read the same for long. */
static bool set_spin(struct wait_context *context, struct snapshot_thread *thread,
                     const struct spin_word *word, const struct lock_code *code)
{
	struct memory *memory = context->snapshot->target->memory;
	for (int i = 0; i < WORD_READS; i++)
		if (memory_number(memory, word->address, word->size) != word->value)
			return false;

	thread->wait = (struct wait){
		.kind = WAIT_SPIN, .address = word->address, .has_way_out = word->has_other_exit};
	thread->lock_epoch = hash_number(HASH_START, word->value) | 1;
	thread->wait_limit_us = 0;
	thread->wait_exit = (struct return_point){word->exit};
	wait_name_variable(context, &thread->wait);
	wait_set_unowned(thread, (struct unowned_lock){code, word->size, 1});
	return true;
}

/* On AArch64 the thread may be in the helper that makes its atomic change, which has no frame of its own. */
static const struct stack_frame *frame_in_spin_function(const struct snapshot_thread *thread)
{
	const struct stack_frame *top = thread->stack.items;
	for (size_t i = 0;
	     i < MIN(thread->stack.count, 2U) && top[i].offset == top->offset && stack_frame_in_libc(&top[i]);
	     i++)
		if (streq(stack_frame_symbol(&top[i]), SPIN_FUNCTION))
			return &top[i];
	return NULL;
}

bool decode_spin(struct wait_context *context, struct snapshot_thread *thread)
{
	const struct stack_frame *frame = frame_in_spin_function(thread);
	if (!frame)
		return false;
	const struct stack_frame *end = thread->stack.items + thread->stack.count;
	/* The function may have moved its argument to another register. */
	struct registers registers = thread->registers;
	register_set(&registers, CPU_PC, frame->pc);
	uint64_t lock = code_next_atomic_variable(context->snapshot, &registers);
	if (!lock)
		return false;
	struct spin_word word = {lock, memory_u32(context->snapshot->target->memory, lock), sizeof(uint32_t)};
	word.exit = frame + 1 < end && frame[1].native ? frame[1].pc : 0;
	return set_spin(context, thread, &word, &pthread_code);
}

/* A longer sleep is that of a periodic task. */
static bool naps(struct wait_context *context, const struct snapshot_thread *thread)
{
	const long nap_ns_max = 10000000;
	uint64_t length = syscall_argument(thread->syscall.arguments, wait_system_call(thread)->limit);
	struct timespec time;
	return thread->wait.kind == WAIT_SLEEP &&
	       memory_read(context->memory, length, &time, sizeof(time)) >= 0 && !time.tv_sec &&
	       time.tv_nsec <= nap_ns_max;
}

bool refine_hand_made_spin(struct wait_context *context, struct snapshot_thread *thread)
{
	struct spin_word word;
	bool runs_or_naps = !thread->waits || naps(context, thread);
	return runs_or_naps && thread->kept && thread_spins(&context->for_spins, thread, &word) &&
	       set_spin(context, thread, &word, &hand_made_code);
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
