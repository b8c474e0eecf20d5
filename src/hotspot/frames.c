#include "hotspot/frames.h"

#define MONITORS_MAX 256

#define SLOT(cursor, name) ((cursor)->vm->interpreter.name)

static uint64_t frame_slot(const struct java_cursor *cursor, int64_t slot)
{
	return memory_u64(cursor->stack, cursor->fp + 8 * slot);
}

static uint64_t return_address_at(const struct java_cursor *cursor, uint64_t address)
{
	return cpu_plain_address(memory_u64(cursor->stack, address));
}

static uint64_t frame_return_address(const struct java_cursor *cursor)
{
	return return_address_at(cursor, cursor->fp + INT64_C(8) * SLOT(cursor, return_address));
}

static bool in_interpreter(const struct vm *vm, uint64_t pc)
{
	return pc >= vm->interpreter_start && pc < vm->interpreter_end;
}

void java_cursor_from_anchor(struct java_cursor *cursor, const struct java_anchor *anchor)
{
	cursor->sp = anchor->sp;
	cursor->fp = anchor->fp;
	cursor->fp_slot = anchor->sp - 16;
	cursor->pc = anchor->pc ?: return_address_at(cursor, anchor->sp - 8);
	cursor->approximate = false;
}

void java_cursor_from_registers(struct java_cursor *cursor, const struct registers *registers)
{
	cursor->pc = registers->value[CPU_PC];
	cursor->sp = registers->value[CPU_SP];
	cursor->fp = register_or_zero(registers, CPU_FP);
	cursor->bytecode_pointer = register_or_zero(registers, cursor->vm->interpreter.bytecode_register);
	cursor->entry_sp = register_or_zero(registers, cursor->vm->interpreter.caller_sp_register);
	cursor->operand_sp = register_or_zero(registers, cursor->vm->interpreter.operand_register);
	cursor->link = register_or_zero(registers, cursor->vm->interpreter.link_register);
	cursor->approximate = true;
}

/* In the heap, a saved frame pointer is a count of words from where it is saved. */
static uint64_t saved_fp(const struct java_cursor *cursor, uint64_t address)
{
	uint64_t value = memory_u64(cursor->stack, address);
	return cursor->chunk_end ? address + 8 * value : value;
}

void java_cursor_from_chunk(struct java_cursor *cursor, const struct stack_chunk *chunk)
{
	cursor->stack = cursor->vm->recent;
	cursor->chunk_end = chunk->end;
	java_cursor_from_anchor(cursor, &(struct java_anchor){chunk->sp, saved_fp(cursor, chunk->sp - 16)});
}

/* A slot that points into the stack: by an address, or in newer versions by a count of words. */
static uint64_t pointer_in_slot(const struct java_cursor *cursor, int64_t slot)
{
	uint64_t value = frame_slot(cursor, slot);
	return (int64_t)value < 0 || cursor->chunk_end ? cursor->fp + 8 * value : value;
}

static bool is_unfinished(const struct java_cursor *cursor)
{
	return cursor->fp + INT64_C(8) * SLOT(cursor, monitors) < cursor->sp;
}

static uint64_t interpreted_caller_sp(const struct java_cursor *cursor)
{
	bool just_entered = cursor->approximate && cursor->fp == cursor->sp;
	return just_entered ? cursor->entry_sp : pointer_in_slot(cursor, SLOT(cursor, caller_sp));
}

/* A small compiled frame with a frame pointer looks like an unfinished one, but its caller does not agree. */
static bool caller_agrees(const struct java_cursor *cursor)
{
	struct java_cursor caller = *cursor;
	caller.fp = frame_slot(cursor, SLOT(cursor, caller_fp));
	return in_interpreter(cursor->vm, frame_return_address(cursor)) &&
	       pointer_in_slot(&caller, SLOT(cursor, call_sp)) == interpreted_caller_sp(cursor);
}

/* On its way into and out of a method, the interpreter has the caller's frame pointer. Compiled code passes
 * that on as it found it, so it may belong to a frame much further out. */
static bool is_innermost(const struct java_cursor *cursor)
{
	uint64_t call_sp = pointer_in_slot(cursor, SLOT(cursor, call_sp));
	return !call_sp || call_sp == cursor->operand_sp || call_sp == cursor->operand_sp + 8 ||
	       call_sp == cursor->entry_sp;
}

static const struct java_code *interpreted_code(const struct java_cursor *cursor)
{
	static const struct java_code no_method_yet = {.kind = CODE_INTERPRETED};
	struct vm *vm = cursor->vm;
	uint64_t method = frame_slot(cursor, SLOT(cursor, method)),
		 saved = frame_slot(cursor, SLOT(cursor, bytecode));
	if (!cursor->approximate)
		return code_interpreted(vm, method, saved);
	if (is_unfinished(cursor))
		return caller_agrees(cursor) ? &no_method_yet : NULL;
	if (!is_innermost(cursor))
		return NULL;
	/* The frame has the bytecode pointer only as of its last call. */
	bool current = !frame_slot(cursor, SLOT(cursor, call_sp)) && cursor->bytecode_pointer > UINT16_MAX &&
	               method_bci(vm, method, cursor->bytecode_pointer) != BCI_UNKNOWN;
	return code_interpreted(vm, method, current ? cursor->bytecode_pointer : saved);
}

const struct java_code *java_cursor_code(struct java_cursor *cursor)
{
	struct vm *vm = cursor->vm;
	if (in_interpreter(vm, cursor->pc))
		return interpreted_code(cursor);

	const struct java_code *code = code_at(vm, cursor->pc, cursor->approximate);
	if (!code || !code->deoptimised)
		return code;
	cursor->pc =
		memory_u64(cursor->stack, cursor->sp + vm_int(vm, code->blob, "nmethod::_orig_pc_offset"));
	cursor->approximate = false;
	const struct java_code *original = code_at(vm, cursor->pc, false);
	return original && original->blob == code->blob && !original->deoptimised ? original : NULL;
}

/* Whether the caller is found by its frame pointer, and not by its size. */
static bool caller_is_framed(const struct java_cursor *cursor)
{
	uint64_t pc = frame_return_address(cursor);
	return in_interpreter(cursor->vm, pc) || pc == cursor->vm->call_stub_return;
}

static bool step_interpreted(struct java_cursor *cursor)
{
	uint64_t fp = cursor->fp, caller_sp = interpreted_caller_sp(cursor);
	if (cursor->chunk_end && pointer_in_slot(cursor, SLOT(cursor, locals)) + 8 >= cursor->chunk_end)
		caller_sp = MAX(cursor->chunk_end, fp + 16);

	bool may_lie_within_caller = cursor->vm->interpreter.operand_register != CPU_SP;
	bool outwards = fp >= cursor->sp &&
	                (caller_sp > fp ||
	                 (may_lie_within_caller && saved_fp(cursor, fp) > fp && caller_is_framed(cursor)));
	cursor->pc = frame_return_address(cursor);
	cursor->fp = saved_fp(cursor, fp);
	cursor->fp_slot = fp;
	cursor->sp = caller_sp;
	cursor->approximate = false;
	return outwards;
}

static bool step_by_size(struct java_cursor *cursor, const struct java_code *code)
{
	cursor->sp += code->frame_size;
	cursor->pc = return_address_at(cursor, cursor->sp - 8);
	cursor->fp = saved_fp(cursor, cursor->sp - 16);
	cursor->fp_slot = cursor->sp - 16;
	if (cursor->chunk_end && cursor->sp + 16 >= cursor->chunk_end)
		cursor->sp = cursor->chunk_end;
	/* The interpreted frames that such a stub has made are not filled in yet. */
	return code->frame_size > 0 && !(code->rebuilds_frames && in_interpreter(cursor->vm, cursor->pc));
}

static bool step_by_lookahead(struct java_cursor *cursor, const struct java_code *code)
{
	struct position position = {cursor->pc, cursor->sp, cursor->fp, TAKE(cursor->link, 0)};
	if (!lookahead_to_caller(cursor->vm->stable, cursor->stack, &code->routine, &position))
		return false;
	cursor->pc = position.pc;
	cursor->sp = position.sp;
	if (cursor->vm->interpreter.operand_register == CPU_SP)
		cursor->operand_sp = position.sp;
	cursor->fp = position.fp;
	cursor->fp_slot = 0;
	/* Calls to stubs that cannot block are not recorded. */
	cursor->approximate = !code->is_method;
	return true;
}

static bool step_over_barrier(struct java_cursor *cursor)
{
	struct vm *vm = cursor->vm;
	uint64_t return_pc = vm_has(vm, "ContinuationEntry::_return_pc")
	                             ? vm_entry(vm, "ContinuationEntry::_return_pc")
	                             : vm_variable(vm, "_ZN17ContinuationEntry10_return_pcE");
	bool outwards = cursor->thread->continuation >= cursor->sp;
	cursor->sp = cursor->thread->continuation;
	cursor->pc = memory_u64(vm->stable, return_pc);
	return outwards;
}

bool java_cursor_step(struct java_cursor *cursor, const struct java_code *code)
{
	if (code->kind == CODE_INTERPRETED)
		return step_interpreted(cursor);
	if (code->kind == CODE_RETURN_BARRIER)
		return step_over_barrier(cursor);
	return cursor->approximate ? step_by_lookahead(cursor, code) : step_by_size(cursor, code);
}

void java_cursor_leave(const struct java_cursor *cursor, const struct java_code *code, struct registers *ret,
                       struct java_anchor *ret_anchor)
{
	struct vm *vm = cursor->vm;
	*ret = registers_at(frame_return_address(cursor), cursor->fp + 16);
	register_set(ret, CPU_FP, frame_slot(cursor, SLOT(cursor, caller_fp)));

	uint64_t anchor =
		frame_slot(cursor, SLOT(cursor, call_wrapper)) + vm_entry(vm, "JavaCallWrapper::_anchor");
	if (code->kind == CODE_UPCALL) {
		/* Fixed where the tables lack it: it follows the blob's header and one pointer. */
		uint64_t member = vm_entry(vm, "UpcallStub::_frame_data_offset");
		member = member == VM_ABSENT ? vm_entry(vm, "CodeBlob") + 8 : member;
		anchor = cursor->sp + memory_i32(vm->stable, code->blob + member);
	}
	*ret_anchor = java_anchor_read(vm, cursor->stack, anchor);
}

uint64_t java_cursor_base(const struct java_cursor *cursor, const struct java_code *code)
{
	return code->kind == CODE_INTERPRETED ? cursor->fp : cursor->sp;
}

int java_frame_find_lock(struct vm *vm, const struct java_code *code, uint64_t base, uint64_t object)
{
	if (code->kind != CODE_INTERPRETED)
		return code_find_lock(vm, code, base, object);

	/* Pairs of a lock and its object lie below the slot, which says where they start: by an address, or
	 * in newer versions by a negative count of words. */
	uint64_t end = base + INT64_C(8) * vm->interpreter.monitors, start = memory_u64(vm->recent, end);
	if ((int64_t)start < 0)
		start = base + 8 * start;
	for (uint64_t at = start; at < end && end - at <= 16 * MONITORS_MAX; at += 16)
		if (heap_slot_holds(vm, at + 8, object))
			return 0;
	return -1;
}
