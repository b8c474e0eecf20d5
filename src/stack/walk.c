#include "stack/walk.h"

#include "native/machine-code.h"
#include "stack/recover.h"

/* A Java stack that has overflowed the default size is about 20,000 frames deep. */
#define FRAMES_MAX 32768

struct walk {
	struct snapshot *snapshot;
	struct snapshot_thread *thread;
	struct memory *stack;
	struct registers registers;
	bool at_return_address;
	struct java_anchor anchor; /* of the next Java frames out; sp is 0 if there are none */
	bool whole;
};

static bool fall_short(struct walk *walk, const char *note)
{
	walk->whole = false;
	walk->thread->model.stack_note = walk->thread->model.stack_note ?: note;
	return false;
}

static bool add_frame(struct walk *walk, struct stack_frame frame)
{
	if (walk->thread->stack.count >= FRAMES_MAX)
		return fall_short(walk, "the stack is too deep: its outer frames are left out");
	VECTOR_ADD(&walk->thread->stack, frame);
	return true;
}

static void describe_site(struct snapshot *snapshot, struct native_site *site, uint64_t address)
{
	struct module *module = site->module;
	struct arena *kept = &snapshot->report->arena;
	struct frame bare = {.kind = FRAME_NATIVE, .address = address, .signal_return = site->signal_return};
	if (module) {
		site->symbol = module_symbol_at(&snapshot->modules, module, address);
		site->rule = unwinder_find_rule(snapshot->unwinder, module, address, &snapshot->arena);
		bare.function = site->symbol.name ? demangle(kept, site->symbol.name) : NULL;
		bare.origin = module->origin;
		bare.module = module->path;
		bare.build_id = module->build_id;
		bare.offset = address - module->bias;
		bare.has_offset = true;
		bare.address = 0;
	}
	_cleanup_(vector_done) struct frame_vector frames = {0};
	binary_describe(module ? module_binary(&snapshot->modules, module) : NULL, &bare, kept, &frames);
	ARENA_KEEP(&snapshot->arena, site->frames, frames);
}

/* A call can be a function's last instruction, so a return address is looked up one byte earlier. */
static const struct native_site *site_at(struct snapshot *snapshot, uint64_t pc, bool is_return_address)
{
	uint64_t key = pc | (uint64_t)is_return_address << 63;
	struct native_site *site = map_get(&snapshot->sites, key);
	if (site)
		return site;

	site = ARENA_NEW(&snapshot->arena, struct native_site);
	site->signal_return = code_is_signal_return(&snapshot->target->stable.memory, pc);
	uint64_t address = pc - (is_return_address && !site->signal_return);
	site->module = modules_find(&snapshot->modules, address);
	describe_site(snapshot, site, address);
	map_put(&snapshot->sites, key, site);
	return site;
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

/* Returns false at the end of what can be unwound. */
static bool step_native(struct walk *walk)
{
	struct snapshot *snapshot = walk->snapshot;
	uint64_t pc = walk->registers.value[CPU_PC], sp = walk->registers.value[CPU_SP];
	const struct native_site *site = site_at(snapshot, pc, walk->at_return_address);
	/* A thread can jump to any address, but a caller that lies in no code is a damaged stack. */
	if (walk->at_return_address && !recover_is_code(snapshot, pc))
		return fall_short(walk, "the stack is damaged: native frames are missing");
	if (!add_frame(walk, (struct stack_frame){.native = site, .pc = pc, .base = sp}))
		return false;
	if (site->signal_return)
		return step_over_signal(walk);

	bool innermost = !TAKE(walk->at_return_address, true);
	if (!site->rule.state)
		return recover_caller(snapshot, site, innermost, walk->stack, &walk->registers) ||
		       fall_short(walk, "some code has no unwind table: native frames are missing");

	int r = unwinder_step(snapshot->unwinder, &site->rule, walk->stack, &walk->registers);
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

/* Walks to the native code that called Java. */
static bool walk_java(struct walk *walk, struct java_cursor *cursor)
{
	walk->anchor.sp = 0;
	for (const struct java_code *code; (code = java_cursor_code(cursor));) {
		if (code->kind == CODE_ENTRY || code->kind == CODE_UPCALL) {
			java_cursor_leave(cursor, code, &walk->registers, &walk->anchor);
			walk->at_return_address = true;
			if (walk->anchor.sp <= cursor->sp)
				walk->anchor.sp = 0;
			return cursor->fp >= cursor->sp ||
			       fall_short(walk, "the stack is damaged: frames are missing");
		}
		if (code->kind == CODE_RETURN_BARRIER)
			walk->thread->model.stack_note =
				"the virtual thread's outer frames are in the heap, and are left out";
		struct stack_frame frame = {
			.java = code, .pc = cursor->pc, .base = java_cursor_base(cursor, code)};
		if ((code->frames.count && !add_frame(walk, frame)) || !java_cursor_step(cursor, code))
			break;
	}
	return fall_short(walk, "a Java frame is not understood: its callers are missing");
}

static bool in_java_code(const struct walk *walk)
{
	return walk->snapshot->vm && code_cache_holds(walk->snapshot->vm, walk->registers.value[CPU_PC]);
}

bool stack_walk(struct snapshot *snapshot, struct snapshot_thread *thread, struct memory *stack)
{
	struct walk walk = {snapshot, thread, stack, thread->registers, false, thread->java.anchor, true};
	thread->stack.count = 0;
	thread->model.stack_note = NULL;

	/* The kernel's own workers in a process have no user stack. */
	bool unwinding =
		register_known(&walk.registers, CPU_PC)
			? walk.registers.value[CPU_SP] != 0
			: fall_short(&walk, "it was running and was not stopped: frames are missing");
	for (size_t runs = 0; runs < FRAMES_MAX; runs++) {
		while (unwinding && !in_java_code(&walk))
			unwinding = step_native(&walk);

		/* An anchor is exact where the registers are not, and bridges native frames that were lost.
		 */
		struct java_cursor cursor = {snapshot->vm,
		                             stack,
		                             &thread->java,
		                             walk.registers.value[CPU_PC],
		                             walk.registers.value[CPU_FP],
		                             walk.registers.value[CPU_SP],
		                             true};
		if (walk.anchor.sp)
			java_cursor_from_anchor(&cursor, &walk.anchor);
		else if (!unwinding)
			break;
		unwinding = walk_java(&walk, &cursor);
	}
	return walk.whole;
}
