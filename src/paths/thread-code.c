#include "paths/thread-code.h"

#include "base/text.h"
#include "paths/replay.h"
#include "stack/query.h"

/* A guard is a pointer to its lock, and then a byte that says whether it holds it: 0, 1, or in Rust 2. */
static bool is_guard_flag(struct memory *stack, uint64_t address, unsigned size, uint64_t lock)
{
	return size == 1 && address % sizeof(uint64_t) == 0 && memory_u8(stack, address) <= 2 &&
	       points_to_object_of(memory_u64(stack, address - sizeof(uint64_t)), lock);
}

static struct value load(const struct surroundings *around, uint64_t address, unsigned size)
{
	const struct thread_code *code = (const struct thread_code *)around;
	const struct kept_stack *kept = code->thread->kept;
	struct program *program = code->explorer.program;
	struct memory_overlay stack = memory_overlay(NULL, kept->start, kept->bytes, kept->size);
	struct value value = value_of_number(0);
	if (code->supposed.address == address && code->supposed.size == size)
		value = code->supposed.value;
	else if (memory_read(&stack.memory, address, &value.number, size) < 0 &&
	         memory_read(&program->snapshot->target->recent.memory, address, &value.number, size) < 0)
		return (struct value){0};

	/* A function that calls nothing keeps variables below its stack pointer, where no sample reaches. */
	bool is_own = address + CPU_RED_ZONE >= kept->start && address < kept->start + kept->size;
	bool is_certain =
		code->lock ? points_to_object_of(value.number, code->lock) ||
				     (is_own && is_guard_flag(&stack.memory, address, size, code->lock))
			   : is_own;
	value.source = is_certain || (!is_own && program_is_constant(program, address)) ? 0 : address;
	return value;
}

void thread_code_init(struct thread_code *code, struct program *program, const struct snapshot_thread *thread)
{
	const struct kept_stack *kept = thread->kept;
	*code = (struct thread_code){
		{{&program->snapshot->target->stable.memory, load, kept->start + kept->size}, program},
		thread};
}

/* The lock that the frame passed to the C library, if the thread waits for that very lock; else 0. */
static uint64_t awaited_argument(const struct thread_code *code, const struct kept_frame *frame)
{
	const struct snapshot_thread *thread = code->thread;
	if (!thread->waits || frame != thread->kept->frames.items)
		return 0;
	for (size_t i = 0; i < frame->index; i++)
		if (!stack_frame_in_libc(&thread->stack.items[i]) ||
		    thread->stack.items[i].native->signal_return)
			return 0;
	const char *callee = thread->stack.items[frame->index].native->callee;
	bool takes_lock = contains_any(callee, STRINGS("pthread_mutex_", "pthread_rwlock_", "pthread_spin_"));
	return takes_lock && wait_has(&thread->wait, TRAIT_LOCK) ? thread->wait.address : 0;
}

void thread_code_start(const struct thread_code *code, const struct kept_frame *frame, struct path *ret)
{
	struct registers registers =
		replay_registers(code->explorer.program, code->thread, frame, awaited_argument(code, frame));
	*ret = (struct path){0};
	emulation_init(&ret->cpu, &registers, frame->index);
}
