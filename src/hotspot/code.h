/* What lies at an address in the JVM's code cache. */
#pragma once

#include "arch/arch.h"
#include "hotspot/methods.h"

enum java_code_kind {
	CODE_INTERPRETED,
	CODE_COMPILED,
	CODE_STUB,           /* the VM's own, with no Java frame to show */
	CODE_ENTRY,          /* where the VM calls Java */
	CODE_UPCALL,         /* where a foreign function calls Java */
	CODE_RETURN_BARRIER, /* below it a virtual thread's frames are still in the heap */
};

struct java_code {
	enum java_code_kind kind;
	struct frame_vector frames; /* innermost first, in an arena */
	uint64_t blob;
	int64_t frame_size;     /* in bytes, return address included */
	bool is_method;         /* compiled Java, even if it has no frames to show yet */
	bool deoptimised;       /* the address is a handler, and the true one is saved in the frame */
	bool rebuilds_frames;   /* a stub that turns its compiled caller into interpreted frames */
	uint64_t scope;         /* the innermost scope's record, or 0 */
	uint64_t unallocated;   /* the record of the objects whose fields it keeps as variables, or 0 */
	uint64_t method;        /* that of its outermost frame */
	int bci;                /* if it is interpreted */
	struct routine routine; /* for an approximate address */
};

bool code_cache_holds(const struct vm *vm, uint64_t pc);

/* A return address must be one that the JVM has recorded; an `approximate` one is where a running thread
 * happened to be. NULL if there is no such code. */
const struct java_code *code_at(struct vm *vm, uint64_t pc, bool approximate);
const struct java_code *code_interpreted(struct vm *vm, uint64_t method, uint64_t bytecode_pointer);

/* Whether a compiled frame at `sp` has locked the object: the index of the frame that did, or -1. */
int code_find_lock(struct vm *vm, const struct java_code *code, uint64_t sp, uint64_t object);
/* The method of code->frames.items[call]. */
uint64_t code_method(struct vm *vm, const struct java_code *code, size_t call);
/* Where a compiled frame keeps the variables of code->frames.items[call]: a record for locals.c, or 0. */
uint64_t code_locals_record(struct vm *vm, const struct java_code *code, size_t call);
/* The address of the reference that such a record names by that index; 0 for null. */
uint64_t code_constant_slot(struct vm *vm, const struct java_code *code, uint32_t index);
