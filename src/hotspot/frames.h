/* Steps up a run of Java frames. */
#pragma once

#include "hotspot/chunks.h"
#include "hotspot/code.h"

struct java_cursor {
	struct vm *vm;
	struct memory *stack;
	const struct java_thread *thread;
	uint64_t pc, fp;
	uint64_t sp; /* as it was before the interpreter extended the frame */
	/* The code may be anywhere, and not only at a call that the JVM has recorded. */
	bool approximate;
	/* If approximate: what the interpreter's registers would mean in a method, and on its way into one.
	 */
	uint64_t bytecode_pointer, entry_sp, operand_sp;
	uint64_t link;      /* as in struct position */
	uint64_t chunk_end; /* 0 unless the frames are in the heap */
	uint64_t fp_slot;   /* where `fp` was saved; 0 if it came from a register */
};

void java_cursor_from_anchor(struct java_cursor *cursor, const struct java_anchor *anchor);
void java_cursor_from_registers(struct java_cursor *cursor, const struct registers *registers);
/* The chunk's frames end when the cursor's sp reaches its chunk_end. */
void java_cursor_from_chunk(struct java_cursor *cursor, const struct stack_chunk *chunk);

/* The code of the frame at the cursor, or NULL if it is not understood. */
const struct java_code *java_cursor_code(struct java_cursor *cursor);

/* Moves to the caller of anything but an entry or an upcall. */
bool java_cursor_step(struct java_cursor *cursor, const struct java_code *code);

/* From an entry or an upcall: the native caller's registers, and the anchor of the Java frames further out.
 */
void java_cursor_leave(const struct java_cursor *cursor, const struct java_code *code, struct registers *ret,
                       struct java_anchor *ret_anchor);

/* What java_frame_find_lock needs to know of the frame at the cursor. */
uint64_t java_cursor_base(const struct java_cursor *cursor, const struct java_code *code);

/* The index in code->frames of the frame that locked the object, or -1. */
int java_frame_find_lock(struct vm *vm, const struct java_code *code, uint64_t base, uint64_t object);
