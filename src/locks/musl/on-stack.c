/* Condition variables and barriers, whose waiters sleep on words on a stack. */
#include <stddef.h>

#include "base/text.h"
#include "locks/musl/decoders.h"
#include "locks/musl/layout.h"
#include "stack/traced.h"

#define WAITERS_MAX (64 * KIB)

/* If a condition variable lies at that address, notes it for each of its waiters. */
static void note_waiters(struct wait_context *context, uint64_t address, struct map *condvars)
{
	struct musl_condvar condvar;
	struct musl_condvar_waiter waiter;
	if (address % sizeof(uint64_t) ||
	    memory_read(context->memory, address, &condvar, sizeof(condvar)) < 0 || condvar.is_shared)
		return;
	if (memory_read(context->memory, condvar.last_waiter, &waiter, sizeof(waiter)) < 0 || waiter.next ||
	    waiter.word != MUSL_CONDVAR_ASLEEP)
		return;
	uint64_t at = condvar.first_waiter, previous = 0, *noted;
	for (size_t i = 0; at && i < WAITERS_MAX; i++, previous = TAKE(at, waiter.next)) {
		if (memory_read(context->memory, at, &waiter, sizeof(waiter)) < 0 ||
		    waiter.previous != previous || waiter.word != MUSL_CONDVAR_ASLEEP ||
		    MAP_RECALL(condvars, at, noted))
			return;
		*noted = address;
	}
}

/* A waiter does not point to its condition variable, but its frames mostly do. Returns 0 if not. */
static uint64_t find_condvar(struct futex_wait *futex, uint64_t waiter)
{
	struct map *condvars = wait_context_map(futex->context, "musl's condition variables");
	uint64_t end = libc_frames_end(futex->thread);
	for (uint64_t at = futex->thread->syscall.sp; at < end && !map_get(condvars, waiter);
	     at += sizeof(uint64_t)) {
		uint64_t pointer = memory_u64(futex->context->memory, at);
		if (pointer >= futex->thread->syscall.sp && pointer < end)
			continue;
		note_waiters(futex->context, pointer, condvars);
		note_waiters(futex->context, pointer - offsetof(struct musl_condvar, guard), condvars);
	}
	const uint64_t *found = map_get(condvars, waiter);
	return found ? *found : 0;
}

/* The registers of the frame in which the thread's word lies, as far as its callees have saved them. */
static bool find_waiters_frame(struct futex_wait *futex, struct registers *ret)
{
	const struct snapshot_thread *thread = futex->thread;
	struct memory *stack = futex->context->memory;
	*ret = thread->registers;
	for (size_t i = 0; i + 1 < thread->stack.count && i < libc_frame_count(thread); i++) {
		const struct stack_frame *frame = &thread->stack.items[i];
		register_set(ret, CPU_PC, frame->pc);
		register_set(ret, CPU_SP, stack_frame_base(thread, frame));
		if (futex->word < stack_frame_base(thread, frame + 1))
			return i > 0;
		if (frame->native->traced)
			*ret = traced_rule_apply(frame->native->traced, stack, ret);
		else if (!frame->native->rule.state || unwinder_step(futex->context->snapshot->unwinder,
		                                                     &frame->native->rule, stack, ret) <= 0)
			*ret = (struct registers){0};
	}
	return false;
}

/* Waiters that are signalled together take the mutex in turn. The kernel moves the next one over to it, the
 * rest sleep on behind that one, and all their calls still name their own words. Their stacks point to other
 * mutexes too, so only musl's code tells which it is. */
static bool waits_to_relock(struct futex_wait *futex, uint64_t address)
{
	struct snapshot *snapshot = futex->context->snapshot;
	struct musl_condvar_waiter waiter;
	struct registers frame;
	if (memory_read(futex->context->memory, address, &waiter, sizeof(waiter)) < 0 ||
	    waiter.state != MUSL_CONDVAR_SIGNALLED || !find_waiters_frame(futex, &frame))
		return false;
	uint64_t lock = module_address_of(&snapshot->modules, futex->libc, "pthread_mutex_lock");
	uint64_t mutex =
		traced_next_argument(&snapshot->target->stable.memory, futex->context->memory, &frame, lock);
	return mutex && musl_wait_for_mutex(futex, mutex);
}

bool musl_condvar(struct futex_wait *futex)
{
	bool is_on_stack =
		futex->word >= futex->thread->syscall.sp && futex->word < libc_frames_end(futex->thread);
	bool fits = is_on_stack && futex->expected == MUSL_CONDVAR_ASLEEP;
	if (!is_named_or_fits(futex, STRINGS("pthread_cond_", "cnd_wait", "cnd_timedwait"), fits))
		return false;
	uint64_t waiter = futex->word - offsetof(struct musl_condvar_waiter, word);
	if (fits && waits_to_relock(futex, waiter))
		return true;
	futex->wait->kind = WAIT_CONDVAR;
	if (fits)
		futex->wait->address = find_condvar(futex, waiter) ?: futex->word;
	else if (!futex->process_private)
		futex->wait->address -= offsetof(struct musl_condvar, first_waiter);
	return true;
}

/* Nothing leads back to the barrier, so its waiters share the address of their round. */
bool musl_barrier(struct futex_wait *futex)
{
	if (!futex_is_in(futex, STRINGS("pthread_barrier_wait")))
		return false;
	futex->wait->kind = WAIT_BARRIER;
	if (futex->process_private)
		futex->wait->address -= futex->expected ? offsetof(struct musl_barrier_round, first_ones_word)
		                                        : offsetof(struct musl_barrier_round, word);
	return true;
}
