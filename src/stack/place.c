#include "stack/place.h"

#include "base/hash.h"
#include "base/text.h"
#include "stack/query.h"

static bool is_runtime_frame(const struct snapshot_thread *thread, const struct stack_frame *frame)
{
	const struct frame *call = stack_frame_calls(frame)->items[0];
	if (call->origin == ORIGIN_APPLICATION)
		return false;
	return frame->java ? call->native_method
	                   : call->origin == ORIGIN_SYSTEM || thread->model.role != ROLE_VM;
}

static bool is_library_frame(const struct stack_frame *frame)
{
	const struct frame_vector *calls = stack_frame_calls(frame);
	return frame->java ? calls->items[calls->count - 1]->origin == ORIGIN_JDK
	                   : starts_with_any(stack_frame_symbol(frame), STRINGS("_ZSt", "_ZNSt", "_ZNKSt"));
}

/* A shallow call into a standard library is part of its caller, as it would be once inlined. */
static size_t first_own_frame(const struct snapshot_thread *thread)
{
	const size_t shallow = 3;
	size_t first = 0;
	while (first < thread->stack.count && is_runtime_frame(thread, &thread->stack.items[first]))
		first++;
	for (size_t at = first; at < thread->stack.count && at <= first + shallow; at++)
		if (!is_library_frame(&thread->stack.items[at]))
			return at;
	return first;
}

/* By name, since the JIT compiler moves code and merges frames. */
static uint64_t hash_java_calls(uint64_t hash, const struct frame_vector *calls)
{
	FOREACH (call, *calls)
		hash = hash_number(hash_string(hash, (*call)->function), (*call)->line);
	return hash;
}

/* Only the function counts, not the position in it or the calls inlined there. */
static uint64_t hash_innermost(const struct stack_frame *frame)
{
	if (frame->native)
		return hash_number(HASH_START, frame->native->rule.function_start);
	const struct frame_vector *calls = stack_frame_calls(frame);
	return hash_string(HASH_START, calls->items[calls->count - 1]->function);
}

uint64_t stack_place(const struct snapshot_thread *thread, size_t skip)
{
	size_t innermost = first_own_frame(thread) + skip;
	if (innermost >= thread->stack.count)
		return 0;
	uint64_t hash = hash_innermost(&thread->stack.items[innermost]);
	for (size_t at = innermost + 1; at < thread->stack.count; at++) {
		const struct stack_frame *frame = &thread->stack.items[at];
		hash = frame->native ? hash_number(hash, frame->pc)
		                     : hash_java_calls(hash, stack_frame_calls(frame));
	}
	return hash;
}
