#include "hotspot/frames.h"

#include "native/machine-code.h"

#define MONITORS_MAX 256

/* Fixed: an interpreted frame's slots, in words from its frame pointer. */
enum {
	SLOT_RETURN = 1,
	SLOT_CALLER_FP = 0,
	SLOT_CALLER_SP = -1,
	SLOT_METHOD = -3,
	SLOT_CALL_WRAPPER = -6, /* in an entry frame */
};

/* JDK 9 added a slot above these two. */
static int bytecode_slot(const struct vm *vm)
{
	return vm->major == 8 ? -7 : -8;
}

static int monitors_slot(const struct vm *vm)
{
	return bytecode_slot(vm) - 1;
}

static uint64_t frame_slot(const struct java_cursor *cursor, int64_t slot)
{
	return memory_u64(cursor->stack, cursor->fp + 8 * slot);
}

static bool in_interpreter(const struct vm *vm, uint64_t pc)
{
	return pc >= vm->interpreter_start && pc < vm->interpreter_end;
}

void java_cursor_from_anchor(struct java_cursor *cursor, const struct java_anchor *anchor)
{
	cursor->sp = anchor->sp;
	cursor->fp = anchor->fp;
	cursor->pc = anchor->pc ?: memory_u64(cursor->stack, anchor->sp - 8);
	cursor->approximate = false;
}

const struct java_code *java_cursor_code(struct java_cursor *cursor)
{
	struct vm *vm = cursor->vm;
	if (in_interpreter(vm, cursor->pc)) {
		/* Until it has built the frame, the interpreter still has the caller's frame pointer. */
		bool built = cursor->fp + INT64_C(8) * monitors_slot(vm) >= cursor->sp;
		if (cursor->approximate && !built)
			return NULL;
		return code_interpreted(vm, frame_slot(cursor, SLOT_METHOD),
		                        frame_slot(cursor, bytecode_slot(vm)));
	}

	const struct java_code *code = code_at(vm, cursor->pc, cursor->approximate);
	if (!code || !code->deoptimised)
		return code;
	cursor->pc =
		memory_u64(cursor->stack, cursor->sp + vm_int(vm, code->blob, "nmethod::_orig_pc_offset"));
	const struct java_code *original = code_at(vm, cursor->pc, false);
	return original && original->blob == code->blob && !original->deoptimised ? original : NULL;
}

static bool step_by_frame_pointer(struct java_cursor *cursor, uint64_t caller_sp)
{
	uint64_t fp = cursor->fp;
	bool outwards = fp >= cursor->sp && caller_sp > fp;
	cursor->pc = frame_slot(cursor, SLOT_RETURN);
	cursor->fp = frame_slot(cursor, SLOT_CALLER_FP);
	cursor->sp = caller_sp;
	return outwards;
}

/* `size` includes the return address, and from 16 bytes on the saved frame pointer. */
static bool step_by_size(struct java_cursor *cursor, int64_t size)
{
	cursor->sp += size;
	cursor->pc = memory_u64(cursor->stack, cursor->sp - 8);
	if (size >= 16)
		cursor->fp = memory_u64(cursor->stack, cursor->sp - 16);
	return size > 0;
}

static bool returns_to_java(struct java_cursor *cursor)
{
	uint64_t target;
	struct java_cursor probe = *cursor;
	const struct java_code *code = java_cursor_code(&probe);
	/* The interpreter is returned to at entries that follow no call. */
	return code && (code->kind == CODE_INTERPRETED || code->kind == CODE_ENTRY ||
	                code_call_before(cursor->vm->stable, probe.pc, &target) != CALL_NONE);
}

/* In a prologue, an epilogue or a stub without a frame size, the caller is wherever a valid one is found. */
static bool step_from_unfinished(struct java_cursor *cursor, const struct java_code *code)
{
	const int64_t sizes[] = {8, 16, code->frame_size};
	for (size_t i = 0; i <= ELEMENTS(sizes); i++) {
		struct java_cursor caller = *cursor;
		bool stepped = i < ELEMENTS(sizes) ? step_by_size(&caller, sizes[i])
		                                   : code->kind == CODE_STUB &&
		                                             step_by_frame_pointer(&caller, caller.fp + 16);
		if (stepped && returns_to_java(&caller)) {
			*cursor = caller;
			return true;
		}
	}
	return false;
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
	bool approximate = TAKE(cursor->approximate, false);
	if (code->kind == CODE_INTERPRETED)
		return step_by_frame_pointer(cursor, frame_slot(cursor, SLOT_CALLER_SP));
	if (code->kind == CODE_RETURN_BARRIER)
		return step_over_barrier(cursor);
	if (!approximate)
		return step_by_size(cursor, code->frame_size);

	int depth = code_epilogue_depth(cursor->vm->stable, cursor->pc);
	if (depth >= 0)
		return step_by_size(cursor, depth + 8);
	if (code->frame_complete && code->frame_size > 0)
		return step_by_size(cursor, code->frame_size);
	return step_from_unfinished(cursor, code);
}

void java_cursor_leave(const struct java_cursor *cursor, const struct java_code *code, struct registers *ret,
                       struct java_anchor *ret_anchor)
{
	struct vm *vm = cursor->vm;
	*ret = registers_at(frame_slot(cursor, SLOT_RETURN), cursor->fp + 16);
	register_set(ret, CPU_FP, frame_slot(cursor, SLOT_CALLER_FP));

	uint64_t anchor = frame_slot(cursor, SLOT_CALL_WRAPPER) + vm_entry(vm, "JavaCallWrapper::_anchor");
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
	uint64_t end = base + INT64_C(8) * monitors_slot(vm), start = memory_u64(vm->recent, end);
	if ((int64_t)start < 0)
		start = base + 8 * start;
	for (uint64_t at = start; at < end && end - at <= 16 * MONITORS_MAX; at += 16)
		if (heap_is_same_object(vm, memory_u64(vm->recent, at + 8), object))
			return 0;
	return -1;
}
