#include "stack/query.h"

#include "arch/arch.h"
#include "base/text.h"
#include "hotspot/functions.h"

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

const struct stack_frame *stack_first_outside_system(const struct snapshot_thread *thread)
{
	FOREACH (frame, thread->stack)
		if (!frame->native || !frame->native->module ||
		    frame->native->module->origin != ORIGIN_SYSTEM)
			return frame;
	return NULL;
}

size_t stack_depth_of_call(const struct snapshot_thread *thread, const char *const *parts)
{
	size_t depth = 0;
	for (size_t i = 0; parts && i < thread->stack.count && thread->stack.items[i].native; i++) {
		const struct native_site *site = thread->stack.items[i].native;
		if (contains_any(site->symbol.name, parts))
			depth = i + 1;
		else if (contains_any(site->callee, parts))
			depth = i;
	}
	return depth;
}

bool stack_has_java(const struct snapshot_thread *thread, size_t depth, enum idiom idiom)
{
	FOREACH (frame, thread->model.frames) {
		if ((*frame)->kind != FRAME_JAVA)
			continue;
		if (depth-- == 0)
			break;
		if ((*frame)->origin == ORIGIN_JDK && frame_is(*frame, idiom))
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
	uint64_t base = stack_frame_base(thread, frame);
	for (uint64_t at = base; at < MIN(stack_frame_base(thread, frame + 1), base + 4 * KIB); at += 8)
		if (memory_u64(&snapshot->target->recent.memory, at) == value)
			return true;
	return false;
}

/* Python code that waits for a queue or an event does it in the interpreter, as Java code does in the JVM. */
static bool is_in_python(const struct snapshot_thread *thread, const struct frame *frame)
{
	const struct frame *interpreter = thread_find_frame(&thread->model, IDIOM_PYTHON_INTERPRETER);
	return interpreter && streq(interpreter->module, frame->module);
}

bool stack_in_foreign_call(const struct snapshot_thread *thread)
{
	const struct frame *first = NULL;
	FOREACH (slot, thread->model.frames) {
		const struct frame *frame = *slot;
		if (!first && frame->origin != ORIGIN_SYSTEM)
			first = frame;
		if (frame->kind != FRAME_JAVA || !first)
			continue;
		/* Java code directly below libc is a foreign-function call, or a JNI function's tail call. */
		if (first == frame)
			return !frame->native_method || frame->origin == ORIGIN_APPLICATION;
		return first->origin == ORIGIN_APPLICATION && !is_in_python(thread, first);
	}
	return false;
}

bool stack_is_exiting(const struct snapshot_thread *thread)
{
	FOREACH (frame, thread->stack)
		if (frame->native && frame->native->module &&
		    frame->native->module->origin != ORIGIN_APPLICATION &&
		    (equals_any(frame->native->symbol.name, STRINGS("exit", "quick_exit")) ||
		     vm_function_exits(frame->native->symbol.name)))
			return true;
	return stack_has_java(thread, SIZE_MAX, IDIOM_JAVA_EXIT);
}

bool stack_is_suspended(const struct snapshot_thread *thread)
{
	FOREACH (frame, thread->stack)
		if (frame->native && frame->native->module &&
		    vm_library_is_debug_agent(frame->native->module->path))
			return true;
	return stack_find_native(thread, vm_functions_suspending);
}
