#include "stack/query.h"

#include "base/hash.h"
#include "base/text.h"
#include "native/machine-code.h"
#include "stack/walk.h"

const struct stack_frame *stack_find_native(const struct snapshot_thread *thread, const char *const *prefixes)
{
	FOREACH (frame, thread->stack) {
		if (frame->java)
			break;
		if (starts_with_any(stack_frame_symbol(frame), prefixes))
			return frame;
	}
	return NULL;
}

bool stack_has_java(const struct snapshot_thread *thread, size_t depth, const char *const *methods)
{
	FOREACH (frame, thread->model.frames) {
		if ((*frame)->kind != FRAME_JAVA)
			continue;
		if (depth-- == 0)
			break;
		if ((*frame)->origin == ORIGIN_JDK && equals_any((*frame)->function, methods))
			return true;
	}
	return false;
}

const char *stack_callee(struct snapshot *snapshot, uint64_t return_address)
{
	uint64_t called;
	if (code_call_before(&snapshot->target->stable.memory, return_address, &called) != CALL_DIRECT)
		return NULL;
	struct symbol symbol = modules_symbol_at(&snapshot->modules, called);
	return symbol.address == called ? symbol.name : NULL;
}

bool stack_frame_holds(struct snapshot *snapshot, const struct snapshot_thread *thread,
                       const struct stack_frame *frame, uint64_t value)
{
	if (frame + 1 >= thread->stack.items + thread->stack.count || !frame[1].native)
		return false;
	for (uint64_t at = frame->base; at < MIN(frame[1].base, frame->base + 4 * KIB); at += 8)
		if (memory_u64(&snapshot->target->recent.memory, at) == value)
			return true;
	return false;
}

bool stack_in_foreign_call(const struct snapshot_thread *thread)
{
	const struct frame *first = NULL;
	FOREACH (slot, thread->model.frames) {
		const struct frame *frame = *slot;
		if (!first && frame->origin != ORIGIN_SYSTEM)
			first = frame;
		/* Java code directly below libc is a foreign-function call, or a JNI function's tail call. */
		if (frame->kind == FRAME_JAVA)
			return first &&
			       (first == frame ? !frame->native_method || frame->origin == ORIGIN_APPLICATION
			                       : first->origin == ORIGIN_APPLICATION);
	}
	return false;
}

bool stack_is_exiting(const struct snapshot_thread *thread)
{
	FOREACH (frame, thread->stack)
		if (frame->native && frame->native->module &&
		    frame->native->module->origin != ORIGIN_APPLICATION &&
		    equals_any(frame->native->symbol.name,
		               STRINGS("exit", "quick_exit", "JVM_Halt", "_Z11before_exitP10JavaThread",
		                       "_Z11before_exitP10JavaThreadb")))
			return true;
	return stack_has_java(
		thread, SIZE_MAX,
		STRINGS("java.lang.Shutdown.exit", "java.lang.Shutdown.shutdown", "java.lang.Shutdown.halt"));
}

bool stack_is_suspended(const struct snapshot_thread *thread)
{
	FOREACH (frame, thread->stack)
		if (frame->native && frame->native->module &&
		    ends_with(frame->native->module->path, "/libjdwp.so"))
			return true;
	return stack_find_native(thread, STRINGS("_ZN10JavaThread17java_suspend_self",
	                                         "_ZN14HandshakeState15do_self_suspend",
	                                         "_ZN29ThreadSelfSuspensionHandshake",
	                                         "_ZN36ThreadSelfSuspensionHandshakeClosure"));
}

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

uint64_t stack_place(const struct snapshot_thread *thread, size_t skip)
{
	uint64_t hash = 0;
	for (size_t at = first_own_frame(thread) + skip; at < thread->stack.count; at++) {
		const struct stack_frame *frame = &thread->stack.items[at];
		const struct frame_vector *calls = stack_frame_calls(frame);
		if (frame->native) {
			hash = hash_number(hash ?: HASH_START,
			                   hash ? frame->pc : frame->native->rule.function_start);
			continue;
		}
		/* By name, since the JIT compiler moves code and merges frames. */
		for (size_t i = hash ? 0 : calls->count - 1; i < calls->count; i++)
			hash = hash_number(hash_string(hash ?: HASH_START, calls->items[i]->function),
			                   hash ? calls->items[i]->line : 0);
	}
	return hash;
}
