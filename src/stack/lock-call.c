#include "stack/lock-call.h"

#include "arch/arch.h"
#include "arch/syscalls.h"
#include "base/hash.h"
#include "base/text.h"
#include "stack/query.h"
#include "stack/recover.h"
#include "stack/walk.h"

#define WORD sizeof(uint64_t)
#define DEPTH_MAX (32 * KIB)
/* What libc's own frames take in a call. */
#define CALLEE_SIZE 256
#define LOWEST_CODE (64 * KIB)

/* None of these runs any of the caller's code, as pthread_once does. */
static bool only_waits(const char *function)
{
	return equals_any(function + strspn(function, "_"),
	                  STRINGS("pthread_mutex_lock", "pthread_rwlock_rdlock", "pthread_rwlock_wrlock",
	                          "pthread_join", "cxa_guard_acquire"));
}

static bool returns_from_lock_call(struct snapshot *snapshot, uint64_t word)
{
	if (word < LOWEST_CODE || !recover_is_code(snapshot, word))
		return false;
	const struct module *module = modules_find(&snapshot->modules, word);
	const char *callee =
		module && module->origin == ORIGIN_APPLICATION ? stack_callee(snapshot, word) : NULL;
	return callee && only_waits(callee);
}

static bool transfers(const char *function)
{
	if (!function)
		return false;
	function += strspn(function, "_");
	return starts_with_any(function, STRINGS("send", "recv")) ||
	       syscall_named(function)->stop & STOP_CUTS_SHORT;
}

/* A function that ends in a jump to write() leaves the return address of its last call in place. */
static bool has_trace_of_transfer(struct snapshot *snapshot, uint64_t start, uint64_t end)
{
	for (uint64_t at = start; at < end; at += WORD) {
		uint64_t word = memory_u64(&snapshot->target->recent.memory, at);
		if (recover_is_code(snapshot, word) &&
		    (transfers(modules_symbol_at(&snapshot->modules, word).name) ||
		     transfers(stack_callee(snapshot, word))))
			return true;
	}
	return false;
}

/* By the name that JNI gives it: Java_Class_method, and for an overloaded one __ and its parameters. */
static bool implements(const struct stack_frame *native, const struct stack_frame *java)
{
	const char *symbol = starts_with(stack_frame_symbol(native), "Java_");
	const char *method = strrchr(stack_frame_calls(java)->items[0]->function ?: "", '.');
	if (!symbol || !method)
		return false;
	_cleanup_(freep) char *plain = xasprintf("_%s", method + 1), *overloaded = xasprintf("%s__", plain);
	return ends_with(symbol, plain) || contains(symbol, overloaded);
}

static bool was_called_by(struct snapshot *snapshot, const struct stack_frame *frame,
                          const struct stack_frame *caller)
{
	if (caller->java)
		return implements(frame, caller);
	struct memory *code = &snapshot->target->stable.memory;
	uint64_t called, function = frame->native->rule.function_start;
	return code_call_before(code, caller->pc, &called) == CALL_DIRECT &&
	       (called == function || code_jumps_to(code, called, function));
}

/* Calls that have returned leave their addresses behind, and those can lead outwards too. But a function's
 * next call overwrites its last one's, so the frames are live if each is the one that its caller entered. */
static bool frames_are_live(struct snapshot *snapshot, const struct snapshot_thread *probe)
{
	const struct stack_frame *frame = probe->stack.items, *end = frame + probe->stack.count;
	for (; frame + 1 < end && frame->native; frame++)
		if (!was_called_by(snapshot, frame, frame + 1))
			break;
	if (frame >= end || frame->java)
		return frame < end;
	/* The system calls a thread's first function through a pointer, and only once. */
	while (++frame < end)
		if (!frame->native || !frame->native->module ||
		    frame->native->module->origin != ORIGIN_SYSTEM)
			return false;
	return !probe->model.stack_note && !probe->java.anchor.sp;
}

static bool is_live_call(struct snapshot *snapshot, const struct snapshot_thread *thread, uint64_t slot)
{
	struct memory *stack = &snapshot->target->recent.memory;
	_cleanup_(stack_forget) struct snapshot_thread probe = {.model.tid = thread->model.tid,
	                                                        .state = thread->state,
	                                                        .syscall = thread->syscall,
	                                                        .java = thread->java};
	/* On a CPU whose calls push nothing, the slot says nothing of where the caller's frame is. */
	register_set(&probe.registers, CPU_SP, slot);
	if (!registers_undo_call(stack, &probe.registers))
		return false;
	stack_walk(snapshot, &probe, stack);
	if (probe.stack.count < 2 ||
	    (probe.java.anchor.sp && probe.return_to_java.sp != probe.java.anchor.sp) ||
	    !frames_are_live(snapshot, &probe))
		return false;
	const struct stack_frame *caller = &probe.stack.items[1];
	return !has_trace_of_transfer(snapshot, slot - CALLEE_SIZE,
	                              caller->native ? caller->base : probe.return_to_java.sp);
}

static uint64_t hash_range(struct memory *memory, uint64_t start, uint64_t end)
{
	uint8_t bytes[DEPTH_MAX];
	return memory_read(memory, start, bytes, end - start) < 0
	               ? 0
	               : hash_bytes(HASH_START, bytes, end - start);
}

struct lock_call stack_find_lock_call(struct snapshot *snapshot, const struct snapshot_thread *thread,
                                      uint64_t top)
{
	top -= top % WORD;
	memory_cache_forget(&snapshot->target->recent);
	uint64_t word;
	for (uint64_t slot = top - WORD;
	     top - slot <= DEPTH_MAX && memory_read(&snapshot->target->recent.memory, slot, &word, WORD) >= 0;
	     slot -= WORD) {
		if (!returns_from_lock_call(snapshot, word) || !is_live_call(snapshot, thread, slot))
			continue;
		/* From the bytes that were judged, since the thread may have moved on meanwhile. */
		return (struct lock_call){slot, top, hash_range(&snapshot->target->recent.memory, slot, top)};
	}
	return (struct lock_call){0};
}

bool lock_call_is_unchanged(struct snapshot *snapshot, const struct lock_call *call)
{
	return call->hash && hash_range(snapshot->target->memory, call->start, call->end) == call->hash;
}
