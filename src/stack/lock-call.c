#include "stack/lock-call.h"

#include "arch/arch.h"
#include "base/hash.h"
#include "base/text.h"
#include "hotspot/methods.h"
#include "native/image.h"
#include "stack/query.h"
#include "stack/recover.h"
#include "stack/sequel.h"
#include "stack/walk.h"

#define WORD sizeof(uint64_t)
#define DEPTH_MAX (32 * KIB)
/* More than libc's own frames take in a call, and than the kernel saves to run a signal handler. */
#define CALLEE_SIZE KIB
#define SIGNAL_FRAME_SIZE (16 * KIB)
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

/* The system calls a thread's first function through a pointer, and only once. */
static bool starts_thread(const struct snapshot_thread *probe, const struct stack_frame *frame)
{
	for (; frame < probe->stack.items + probe->stack.count; frame++)
		if (!frame->native || !frame->native->module ||
		    frame->native->module->origin != ORIGIN_SYSTEM)
			return false;
	return !probe->model.stack_note && !probe->java.anchor.sp;
}

/* Where the caller's present call went, if that can have led to the frame; else 0. */
static uint64_t entry_of(struct snapshot *snapshot, const struct snapshot_thread *probe,
                         const struct stack_frame *frame)
{
	const struct stack_frame *caller = frame + 1;
	uint64_t called = 0, function = frame->native->rule.function_start;
	if (caller->java)
		called =
			caller->java->method ? method_native_function(snapshot->vm, caller->java->method) : 0;
	else if (recover_call_before(snapshot, caller->pc, &called) == CALL_INDIRECT)
		return starts_thread(probe, caller) ? function : 0;
	return called && recover_leads_to(snapshot, called, function) ? called : 0;
}

/* Calls that have returned leave their addresses behind, and those can lead outwards too. So each frame must
 * be the one that its caller entered, and its code must overwrite the address before it can block elsewhere.
 * Code that first moves the stack pointer, enters the kernel or jumps to another function may not. */
static bool frames_are_live(struct snapshot *snapshot, const struct snapshot_thread *probe)
{
	const struct stack_frame *frame = probe->stack.items, *end = frame + probe->stack.count;
	bool may_have_returned = true;
	for (; frame + 1 < end && frame->native; frame++) {
		const struct stack_frame *caller = frame + 1;
		uint64_t entry = entry_of(snapshot, probe, frame);
		if (!entry)
			return false;
		if (may_have_returned) {
			uint64_t caller_sp =
				caller->native ? stack_frame_base(probe, caller) : probe->return_to_java.sp;
			struct return_slots slots = {caller_sp - WORD, stack_frame_base(probe, frame) - WORD};
			enum sequel sequel = sequel_of_call(snapshot, frame->pc, slots);
			if (sequel == SEQUEL_UNSURE ||
			    sequel_of_entry(snapshot, entry, slots) == SEQUEL_UNSURE)
				return false;
			may_have_returned = sequel == SEQUEL_MAY_RETURN;
		}
		if (!caller->native)
			return true;
		/* The C++ library goes on to call a destructor through a pointer, which would look the same.
		 */
		if (starts_thread(probe, caller))
			return !may_have_returned || caller->native->is_libc;
	}
	return false;
}

static bool is_live_call(struct snapshot *snapshot, const struct snapshot_thread *thread, uint64_t slot)
{
	struct memory *stack = &snapshot->target->recent.memory;
	_cleanup_(stack_forget) struct snapshot_thread probe = {.model.tid = thread->model.tid,
	                                                        .state = thread->state,
	                                                        .syscall = thread->syscall,
	                                                        .java = thread->java};
	register_set(&probe.registers, CPU_SP, slot);
	if (!registers_undo_call(stack, &probe.registers))
		return false;
	stack_walk(snapshot, &probe, stack);
	return (!probe.java.anchor.sp || probe.return_to_java.sp == probe.java.anchor.sp) &&
	       frames_are_live(snapshot, &probe);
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

bool lock_call_may_be_interrupted(struct snapshot *snapshot, const struct lock_call *call)
{
	struct memory *stack = &snapshot->target->recent.memory;
	memory_cache_forget(&snapshot->target->recent);
	uint64_t lowest_sp = call->start - CALLEE_SIZE;
	for (uint64_t at = lowest_sp - SIGNAL_FRAME_SIZE; at < call->end; at += WORD) {
		uint64_t word = memory_u64(stack, at);
		struct signal_frame signal;
		if (!recover_is_code(snapshot, word) ||
		    !code_is_signal_return(&snapshot->target->stable.memory, word) ||
		    signal_frame_read(stack, at + WORD, &signal) < 0)
			continue;
		/* The JVM's own faults in Java code leave many such frames behind. */
		const uint64_t *saved = signal.registers.value;
		if (saved[CPU_SP] >= lowest_sp && saved[CPU_SP] <= call->end &&
		    !(snapshot->vm && code_cache_holds(snapshot->vm, saved[CPU_PC])))
			return true;
	}
	return false;
}

const struct module *module_with_signal_stacks(struct snapshot *snapshot)
{
	FOREACH (module, snapshot->modules.all)
		if (!(*module)->is_libc &&
		    image_names_symbol(snapshot->target->memory, *module, "sigaltstack"))
			return *module;
	return NULL;
}
