#include "paths/lock-code.h"

#include "base/hash.h"
#include "base/text.h"
#include "stack/query.h"

uint64_t lock_family_key(const struct sought_lock *lock, uint64_t number)
{
	return hash_number(hash_number((uintptr_t)lock->code, lock->word_size), number);
}

static bool write_releases(enum word_release how, const struct write *write, bool is_zero, bool is_negative)
{
	bool clears = write->kind == WRITE_CLEAR_BITS ||
	              (is_zero && (write->kind == WRITE_STORE || write->kind == WRITE_SWAP));
	if (write->is_atomic && write->kind == WRITE_ADD && is_negative)
		return true;
	return clears && (how == WORD_CLEARED || (how == WORD_SWAPPED_OUT && write->is_atomic));
}

static struct lock_use use_in_write(const struct sought_lock *lock, const struct write *write)
{
	if (lock->code->word == WORD_UNTOUCHED || write->size != lock->word_size)
		return (struct lock_use){USE_NONE};
	bool is_known = value_is_known(write->operand, write->size);
	uint64_t top_aligned = write->operand.number << (64 - 8 * write->size);
	bool is_zero = is_known && !top_aligned, is_negative = is_known && top_aligned >> 63;
	if (write_releases(lock->code->word, write, is_zero, is_negative))
		return (struct lock_use){USE_RELEASES, write->address};
	/* Counts of references are the commonest atomic variables, and their addresses are often unknown. */
	bool counts_elsewhere = write->kind == WRITE_ADD && !value_address(write->address);
	bool takes = write->is_atomic && !is_zero && !counts_elsewhere;
	return (struct lock_use){takes ? USE_TAKES : USE_NONE, write->address};
}

static bool is_named(const char *name, const char *const *parts)
{
	return parts && contains_any(name, parts);
}

static struct lock_use use_in_call(const struct lock_code *code, const char *name, struct value argument)
{
	if (is_named(name, code->releases))
		return (struct lock_use){USE_RELEASES, argument};
	if (is_named(name, code->takes))
		return (struct lock_use){USE_TAKES, argument};
	return (struct lock_use){is_named(name, code->others) ? USE_OTHER : USE_NONE};
}

struct lock_use lock_use_in(const struct sought_lock *lock, const struct path *path,
                            const struct event *event)
{
	if (event->kind == EVENT_WRITE)
		return use_in_write(lock, &event->step->write);
	if (event->kind == EVENT_CALL)
		return use_in_call(lock->code, event->callee->name,
		                   path->cpu.registers[cpu_argument_registers[0]]);
	return (struct lock_use){USE_NONE};
}

size_t lock_code_frames(const struct lock_code *code, const struct snapshot_thread *thread)
{
	size_t depth =
		MAX(stack_depth_of_call(thread, code->takes), stack_depth_of_call(thread, code->releases));
	return MAX(depth, stack_depth_of_call(thread, code->others));
}
