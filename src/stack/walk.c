#include "stack/walk.h"

#include <inttypes.h>

#include "arch/arch.h"
#include "arch/syscalls.h"
#include "base/log.h"
#include "base/text.h"
#include "hotspot/functions.h"
#include "stack/cpu.h"
#include "stack/query.h"
#include "stack/recover.h"
#include "stack/sites.h"
#include "stack/tail-call.h"
#include "stack/traced-link.h"
#include "stack/traced.h"

/* A Java stack that has overflowed the default size is about 20,000 frames deep. */
#define FRAMES_MAX 32768

struct walk {
	struct snapshot *snapshot;
	struct snapshot_thread *thread;
	struct memory *stack;
	struct registers registers;
	bool at_return_address;
	bool call_is_unsure;       /* the function is known, but not which of its calls this is */
	struct java_anchor anchor; /* of the next Java frames out; sp is 0 if there are none */
	bool whole;
};

static bool fall_short(struct walk *walk, const char *note)
{
	const struct snapshot_thread *thread = walk->thread;
	if (thread->stack.count)
		log_debug("thread %d, after the frame %s: %s", thread->model.tid,
		          FRAME_LABEL(
				  stack_frame_calls(&thread->stack.items[thread->stack.count - 1])->items[0]),
		          note);
	else
		log_debug("thread %d: %s", thread->model.tid, note);
	walk->whole = false;
	walk->thread->model.stack_note = walk->thread->model.stack_note ?: note;
	return false;
}

static bool add_frame(struct walk *walk, struct stack_frame frame, uint64_t base, uint64_t fp_slot)
{
	struct snapshot_thread *thread = walk->thread;
	if (thread->stack.count >= FRAMES_MAX)
		return fall_short(walk, "the stack is too deep: its outer frames are left out");
	if (!thread->stack.count)
		thread->stack_origin = base;
	frame.offset = (int64_t)(base - thread->stack_origin);
	frame.fp_slot_offset = (int64_t)((fp_slot ?: base) - thread->stack_origin);
	VECTOR_ADD(&thread->stack, frame);
	return true;
}

static bool step_over_signal(struct walk *walk)
{
	struct signal_frame signal;
	if (signal_frame_read(walk->stack, walk->registers.value[CPU_SP], &signal) < 0)
		return fall_short(walk, "the stack cannot be read past a signal handler");
	walk->registers = signal.registers;
	walk->at_return_address = false;
	return true;
}

/* A program's entry point has no caller, and some toolchains give it no table to say so. */
static bool is_program_entry(const struct snapshot_thread *thread)
{
	const struct native_site *callee =
		thread->stack.count > 1 ? thread->stack.items[thread->stack.count - 2].native : NULL;
	return callee && starts_with(callee->symbol.name, "__libc_start_main");
}

/* The C function of the native method that the next Java frames have called, or 0. */
static uint64_t called_native_method(const struct walk *walk)
{
	if (!walk->anchor.sp)
		return 0;
	struct java_cursor cursor = {walk->snapshot->vm, walk->stack, &walk->thread->java};
	java_cursor_from_anchor(&cursor, &walk->anchor);
	const struct java_code *code = java_cursor_code(&cursor);
	return code && code->method ? method_native_function(cursor.vm, code->method) : 0;
}

/* In a program with musl linked in, the application's assembly passes for the C library's too. */
static bool may_start_threads(const struct native_site *site)
{
	const char *name = site->symbol.name;
	if (!name)
		return site->is_libc && site->module->is_libc;
	return site->is_libc && (streq(name, "start") || streq(name, "start_c11") ||
	                         contains_any(name, STRINGS("libc_start_main", "clone")));
}

/* musl's code that starts a thread has no table either. It calls through a pointer, and never returns. */
static bool is_thread_start(struct walk *walk)
{
	const struct snapshot_thread *thread = walk->thread;
	const struct stack_frame *frame = &thread->stack.items[thread->stack.count - 1];
	const struct native_site *callee = thread->stack.count > 1 ? frame[-1].native : NULL;
	uint64_t called;
	return !walk->anchor.sp && callee && !callee->signal_return && !frame->native->traced &&
	       may_start_threads(frame->native) &&
	       code_call_before(&walk->snapshot->target->stable.memory, frame->pc, &called) == CALL_INDIRECT;
}

static bool step_traced(struct walk *walk, const struct native_site *site)
{
	if (traced_rule_step(site->traced, &walk->snapshot->target->stable.memory, walk->stack,
	                     &walk->registers))
		return true;
	enum link link = traced_link(walk->snapshot, site, walk->stack, &walk->registers);
	walk->call_is_unsure = link == LINK_TO_FUNCTION;
	return link != LINK_UNKNOWN;
}

static bool unwind_native(struct walk *walk)
{
	struct snapshot *snapshot = walk->snapshot;
	uint64_t pc = walk->registers.value[CPU_PC], sp = walk->registers.value[CPU_SP];
	const struct native_site *site = TAKE(walk->call_is_unsure, false)
	                                         ? site_without_place(snapshot, pc)
	                                         : site_at(snapshot, pc, walk->at_return_address);
	/* A thread can jump to any address, but a caller that lies in no code is a damaged stack. An
	 * unwind rule shows that it is code. */
	if (walk->at_return_address && !site->rule.state && !recover_is_code(snapshot, pc)) {
		log_debug("thread %d: the return address 0x%" PRIx64 " lies in no code",
		          walk->thread->model.tid, pc);
		return fall_short(walk, "the stack is damaged: native frames are missing");
	}
	if (!add_frame(walk, (struct stack_frame){.native = site, .pc = pc}, sp, 0))
		return false;
	name_tail_called_frame(snapshot, walk->thread);
	if (site->signal_return)
		return step_over_signal(walk);

	bool innermost = !TAKE(walk->at_return_address, true);
	if (!site->rule.state && (is_program_entry(walk->thread) || is_thread_start(walk)))
		return false;
	if (site->traced && step_traced(walk, site))
		return true;
	if (!site->rule.state)
		return recover_caller(snapshot, site, innermost, walk->stack, &walk->registers) ||
		       fall_short(walk, "some code has no unwind table: native frames are missing");

	int r = unwinder_step(snapshot->unwinder, &site->rule, walk->stack, &walk->registers);
	if (r == -ENODATA && innermost) {
		enum link link = recover_link(snapshot, site, called_native_method(walk), walk->stack,
		                              &walk->registers);
		if (link == LINK_TO_JAVA)
			return false;
		if (link == LINK_TO_LIKELY_FUNCTION)
			walk->thread->model.stack_note =
				"the caller of its innermost function is inferred, and may be wrong";
		walk->call_is_unsure = link == LINK_TO_FUNCTION || link == LINK_TO_LIKELY_FUNCTION;
		if (link != LINK_UNKNOWN)
			return true;
	}
	if (r == -ENODATA && recover_frame_pointer(snapshot, site, walk->stack, &walk->registers))
		r = unwinder_step(snapshot->unwinder, &site->rule, walk->stack, &walk->registers);
	if (r == -ENODATA)
		return fall_short(
			walk,
			"a register is unknown, since the thread was not stopped: native frames are missing");
	if (r < 0 || (r > 0 && walk->registers.value[CPU_SP] == sp && walk->registers.value[CPU_PC] == pc))
		return fall_short(walk, "the stack is damaged: native frames are missing");
	return r > 0;
}

/* Some that spin nap between their tries. */
static bool may_spin(const struct snapshot_thread *thread)
{
	const struct syscall_traits *call = syscall_traits(thread->syscall.number);
	return thread->state == 'R' || (call->wait == WAIT_SLEEP && call->limit);
}

/* Returns false at the end of what can be unwound. */
static bool step_native(struct walk *walk)
{
	struct snapshot_thread *thread = walk->thread;
	if (walk->call_is_unsure || (!walk->snapshot->keeps_stacks && !may_spin(thread)))
		return unwind_native(walk);

	size_t index = thread->stack.count;
	struct registers own = walk->registers;
	bool has_caller = unwind_native(walk);
	if (index == thread->stack.count || !stack_frame_in_application(&thread->stack.items[index]))
		return has_caller;
	thread->kept = thread->kept ?: xcalloc(1, sizeof(*thread->kept));
	struct kept_frame *frame = kept_stack_add(thread->kept, index, &own);
	if (frame && has_caller)
		frame->caller_sp = walk->registers.value[CPU_SP];
	return has_caller;
}

static bool step_java(struct walk *walk, struct java_cursor *cursor, const struct java_code *code)
{
	struct stack_frame frame = {.java = code, .pc = cursor->pc, .in_heap = cursor->chunk_end};
	return (!code->frames.count ||
	        add_frame(walk, frame, java_cursor_base(cursor, code), cursor->fp_slot)) &&
	       java_cursor_step(cursor, code);
}

/* Whether the thread's stack still is as it was copied. */
static bool is_unchanged(struct walk *walk, uint64_t start, uint64_t end)
{
	uint8_t then[256], now[sizeof(then)];
	for (uint64_t at = start; at < end; at += sizeof(then)) {
		size_t size = MIN(end - at, sizeof(then));
		if (memory_read(walk->stack, at, then, size) < 0 ||
		    memory_read(walk->snapshot->target->memory, at, now, size) < 0 ||
		    memcmp(then, now, size) != 0)
			return false;
	}
	return true;
}

/* Compiled code that is unmounted on its way into a monitor has called a stub. */
static bool belongs_in_chunk(const struct walk *walk, const struct java_code *code)
{
	return code->frames.count || (code->kind == CODE_STUB && !walk->thread->stack.count);
}

static bool add_chunk_frames(struct walk *walk, struct java_cursor cursor, struct stack_chunk chunk)
{
	const struct java_code *code = NULL;
	for (size_t i = 0; chunk.object && i < FRAMES_MAX; i++, chunk = chunk_parent(cursor.vm, &chunk))
		for (java_cursor_from_chunk(&cursor, &chunk); cursor.sp < chunk.end;)
			if (!(code = java_cursor_code(&cursor)) || !belongs_in_chunk(walk, code) ||
			    !step_java(walk, &cursor, code))
				return false;
	return code && code->frames.count &&
	       streq(code->frames.items[code->frames.count - 1]->function, CONTINUATION_ENTER);
}

static bool is_yielding(const struct snapshot_thread *thread)
{
	FOREACH (frame, thread->stack)
		if (frame->java)
			return streq(frame->java->frames.items[0]->function, CONTINUATION_YIELD);
	return false;
}

/* The heap is read after the stack was copied, so what it holds counts only if no frame has moved between
 * the two since. `callee_sp` is that of the last frame on the stack. */
static void walk_heap(struct walk *walk, const struct java_cursor *cursor, uint64_t callee_sp)
{
	struct snapshot_thread *thread = walk->thread;
	size_t count = thread->stack.count;
	struct stack_chunk before = chunk_innermost(cursor->vm, &thread->java);
	if (!is_yielding(thread) && add_chunk_frames(walk, *cursor, before) &&
	    is_unchanged(walk, callee_sp, cursor->sp)) {
		memory_cache_forget(&walk->snapshot->target->recent);
		struct stack_chunk after = chunk_innermost(cursor->vm, &thread->java);
		if (after.object == before.object && after.sp == before.sp)
			return;
	}
	thread->stack.count = count;
	fall_short(walk,
	           "the virtual thread's outer frames could not be read from the heap, and are left out");
}

/* The JVM may have compiled the code since the pages around it were read. */
static const struct java_code *code_at_cursor(struct walk *walk, struct java_cursor *cursor)
{
	struct java_cursor first_try = *cursor;
	const struct java_code *code = java_cursor_code(cursor);
	if (code)
		return code;
	memory_cache_forget(&walk->snapshot->target->stable);
	*cursor = first_try;
	return java_cursor_code(cursor);
}

/* Walks to the native code that called Java. */
static bool walk_java(struct walk *walk, struct java_cursor *cursor)
{
	walk->anchor.sp = 0;
	uint64_t callee_sp = cursor->sp;
	for (const struct java_code *code; (code = code_at_cursor(walk, cursor));) {
		if (code->kind == CODE_ENTRY || code->kind == CODE_UPCALL) {
			java_cursor_leave(cursor, code, &walk->registers, &walk->anchor);
			walk->at_return_address = true;
			if (walk->anchor.sp <= cursor->sp)
				walk->anchor.sp = 0;
			return cursor->fp >= cursor->sp ||
			       fall_short(walk, "the stack is damaged: frames are missing");
		}
		if (code->kind == CODE_RETURN_BARRIER)
			walk_heap(walk, cursor, callee_sp);
		callee_sp = cursor->sp;
		if (!step_java(walk, cursor, code))
			break;
	}
	log_debug("thread %d: cannot step from the JVM's code at 0x%" PRIx64, walk->thread->model.tid,
	          cursor->pc);
	return fall_short(walk, cursor->approximate
	                                ? "it was caught between two Java frames: its callers are missing"
	                                : "a Java frame is not understood: its callers are missing");
}

static struct java_cursor new_cursor(const struct walk *walk)
{
	return (struct java_cursor){walk->snapshot->vm, walk->stack, &walk->thread->java};
}

static bool in_java_code(const struct walk *walk)
{
	return walk->snapshot->vm && code_cache_holds(walk->snapshot->vm, walk->registers.value[CPU_PC]);
}

/* Native code calls generated stubs too: to copy memory, say, or on its way into Java. */
static bool step_from_stub_to_native(struct walk *walk)
{
	if (walk->anchor.sp && walk->at_return_address)
		return false;
	struct java_cursor cursor = new_cursor(walk);
	java_cursor_from_registers(&cursor, &walk->registers);
	const struct java_code *code = java_cursor_code(&cursor);
	if (!code || code->kind != CODE_STUB || !java_cursor_step(&cursor, code) ||
	    code_cache_holds(cursor.vm, cursor.pc) || !recover_is_code(walk->snapshot, cursor.pc))
		return false;
	walk->registers = registers_at(cursor.pc, cursor.sp);
	if (cursor.fp)
		register_set(&walk->registers, CPU_FP, cursor.fp);
	walk->at_return_address = true;
	return true;
}

/* With no copy of its stack, a thread's Java frames hold still only while it stays in one native call. */
static bool has_left_anchor(const struct walk *walk)
{
	const struct java_thread *java = &walk->thread->java;
	struct java_anchor now = java_thread_anchor_now(walk->snapshot->vm, java);
	return java->vm_state == VM_THREAD_IN_JAVA || now.sp != java->anchor.sp ||
	       (java->anchor.pc && now.pc != java->anchor.pc);
}

/* The anchor was read after the sample, and may be that of another call. Where the sample itself leads to
 * Java code, the anchor only tells whether the JVM records such a call. Elsewhere it must not have moved. */
static struct java_anchor anchor_for_sample(const struct walk *walk, bool reached_java)
{
	const struct java_anchor *after = &walk->anchor, *before = &walk->thread->anchor_before_sample;
	const struct registers *registers = &walk->registers;
	bool unmoved = after->sp == before->sp && after->fp == before->fp && after->pc == before->pc;
	if (!reached_java)
		return unmoved && after->sp > registers->value[CPU_SP] ? *after : (struct java_anchor){0};

	uint64_t sp = registers->value[CPU_SP];
	uint64_t fp = register_or_zero(registers, CPU_FP);
	bool is_this_call = after->sp == sp || (fp && after->fp == fp && after->sp > sp && after->sp < fp);
	if (!walk->at_return_address || !is_this_call)
		return (struct java_anchor){0};
	return (struct java_anchor){after->sp, fp ?: after->fp, registers->value[CPU_PC]};
}

bool stack_walk(struct snapshot *snapshot, struct snapshot_thread *thread, struct memory *stack)
{
	struct walk walk = {snapshot,     thread, stack, thread->registers, .anchor = thread->java.anchor,
	                    .whole = true};
	stack_forget(thread);
	thread->model.stack_note = NULL;

	bool copied = register_known(&walk.registers, CPU_PC);
	/* It may be in code that has since replaced a compiler's scratch buffer, which would pass for a stub.
	 */
	if (copied && thread->state == 'R' && thread->java.address)
		memory_cache_forget(&snapshot->target->stable);
	/* The kernel's own workers in a process have no user stack. */
	bool unwinding = copied && walk.registers.value[CPU_SP] != 0;
	if (!copied)
		fall_short(&walk,
		           thread->syscall.number == SYSCALL_UNTOLD
		                   ? "the kernel does not say where it sleeps: native frames are missing"
		                   : "it was running, and its stack was not copied: frames are missing");
	for (size_t runs = 0; runs < FRAMES_MAX; runs++) {
		while (unwinding && !in_java_code(&walk))
			unwinding = step_native(&walk);
		if (runs == 0)
			thread->return_to_java = unwinding
			                                 ? (struct return_point){walk.registers.value[CPU_PC],
			                                                         walk.registers.value[CPU_SP]}
			                                 : (struct return_point){0};
		if (runs == 0 && thread->sampled)
			walk.anchor = anchor_for_sample(&walk, unwinding);
		if (unwinding && step_from_stub_to_native(&walk))
			continue;

		/* An anchor is exact where the registers are not, and bridges native frames that were lost.
		 * But one without a pc relies on the return address of a call that may not have been made
		 * yet. */
		bool premature = !walk.anchor.pc && unwinding && !walk.at_return_address;
		struct java_cursor cursor = new_cursor(&walk);
		if (walk.anchor.sp && !premature)
			java_cursor_from_anchor(&cursor, &walk.anchor);
		else if (unwinding)
			java_cursor_from_registers(&cursor, &walk.registers);
		else
			break;
		unwinding = walk_java(&walk, &cursor);
	}
	if (!copied && thread->stack.count && has_left_anchor(&walk))
		stack_forget(thread);
	if (thread->kept)
		kept_stack_copy(thread->kept, stack);
	return walk.whole;
}

void stack_walk_unmounted(struct snapshot *snapshot, struct snapshot_thread *thread)
{
	struct walk walk = {snapshot, thread};
	const struct stack_chunk *chunk = &thread->virtual->state.chunk;
	stack_forget(thread);
	thread->model.stack_note = chunk->object ? NULL : "it has not begun to run";
	if (chunk->object && !add_chunk_frames(&walk, new_cursor(&walk), *chunk))
		fall_short(&walk, "its frames could not all be read from the heap");
}
