/* With step.h, all that a CPU's folder must supply. Beside these functions, its cpu.h has the registers in
 * DWARF's order, with CPU_PC, CPU_SP, CPU_FP and CPU_REGISTERS among them, and the constants that
 * x86_64/cpu.h has. */
#pragma once

#include <sys/user.h>

#include "arch/registers.h"
#include "base/memory.h"

/* ---- Registers and calls ---- */

/* In lower case, as reports give them. */
extern const char *const cpu_register_names[CPU_REGISTERS];

/* Those that a function's caller can rely on after the call. The list ends with CPU_REGISTERS. */
extern const enum cpu_register cpu_preserved_registers[];

/* Those that hold a call's arguments, in order. It ends in the same way. */
extern const enum cpu_register cpu_argument_registers[];

/* Turns the registers at a function's first instruction into its caller's. */
bool registers_undo_call(struct memory *stack, struct registers *registers);

/* ---- What the kernel saves ---- */

/* A thread as ptrace and core files give it. */
struct saved_thread {
	struct registers registers;
	uint64_t thread_pointer; /* to the C library's record of it */
	long call;               /* the system call that it is in or just leaving; negative if none */
	long result;             /* of that call so far */
	uint64_t arguments[6];
};

struct saved_thread saved_thread_from(const struct user_regs_struct *kernel);
/* Completes it, on a CPU where only the code tells of the call. */
void saved_thread_find_call(struct saved_thread *saved, struct memory *memory);

/* For a thread in a ptrace stop. */
int tracee_read(pid_t tid, struct saved_thread *ret);
/* Has it make again the call that the stop has failed with EINTR. If it returns an error, the EINTR stays. */
int tracee_restart_call(pid_t tid, const struct saved_thread *saved);

/* The number that perf events give each register, in rising order. */
extern const struct perf_register {
	unsigned number;
	enum cpu_register own;
} perf_registers[CPU_REGISTERS];

/* What the kernel saves on the stack to run a signal handler. */
struct signal_frame {
	struct registers registers;
	int trap_signal;       /* the signal for the CPU fault that it records, or 0 */
	uint64_t trap_address; /* for a page fault */
	bool page_fault;
	/* From the siginfo, which holds old stack contents unless the handler has SA_SIGINFO. */
	int signal, code;
	uint64_t address;
	bool was_sent; /* as in siginfo.h */
};

/* `sp` is the stack pointer in the signal return trampoline. */
int signal_frame_read(struct memory *memory, uint64_t sp, struct signal_frame *ret);

/* ---- Machine code ---- */

enum call_kind {
	CALL_NONE,
	CALL_DIRECT,
	CALL_INDIRECT, /* through a register or a computed address, so the target is unknown */
};

/* What kind of call, if any, returns to this address. A direct call's target is followed through the
 * procedure linkage table. */
enum call_kind code_call_before(struct memory *memory, uint64_t return_address, uint64_t *ret_target);

/* If that is a stub of the procedure linkage table, the slot that it jumps through; else 0. */
uint64_t code_linkage_slot(struct memory *memory, uint64_t stub);

bool code_is_signal_return(struct memory *memory, uint64_t pc);

/* How many bytes the function at `start` sets aside below its frame pointer on entry; 0 if that is not plain.
 */
uint64_t code_locals_size(struct memory *memory, uint64_t start);

/* Whether an instruction in the range names `address` relative to the instruction pointer. */
bool code_refers_to(struct memory *memory, uint64_t start, uint64_t end, uint64_t address);

/* Whether the short function at `start` ends in a jump to `function`. */
bool code_jumps_to(struct memory *memory, uint64_t start, uint64_t function);

/* The address that the function at `start` returns, if that is all it does; else 0. */
uint64_t code_returned_address(struct memory *memory, uint64_t start);

struct routine {
	uint64_t start, end; /* a jump to anywhere else is a tail call */
	int64_t frame_size;  /* at its calls and safepoint polls, with the return address; 0 if that varies */
	bool dispatches;     /* its computed jumps are tail calls as well */
};

struct position {
	uint64_t pc, sp, fp;
	uint64_t
		link; /* the register that a call puts its return address in; 0 if unknown or there is none */
};

/* Finds the caller of generated code from any of its instructions. HotSpot keeps no unwind tables, and old
 * return addresses litter the stack, so this follows the code to its return and tracks the stack on the way.
 * It moves the position to where the routine will return. Its fp is 0 if that is unknown. */
bool lookahead_to_caller(struct memory *code, struct memory *stack, const struct routine *routine,
                         struct position *position);

/* What a loop does besides jumping back and polling for safepoints, from least to most. */
enum loop_work {
	LOOP_DOES_NOTHING,
	LOOP_CHANGES_REGISTERS,    /* integer ones */
	LOOP_CHANGES_ONE_VARIABLE, /* or its own stack, or floating-point registers */
};

struct closed_loop {
	enum loop_work work;
	uint64_t poll; /* the address of a safepoint poll in it, or 0 */
};

/* Whether the code at `pc` comes back there with no branch, call or fence, and does no more than that. */
bool code_is_closed_loop(struct memory *code, uint64_t pc, struct closed_loop *ret);

/* Lists the nearest safepoint polls and return addresses that the routine can reach from `pc`. These are the
 * places at which HotSpot records which methods it has inlined. Returns how many there are. */
size_t code_stops_ahead(struct memory *code, const struct routine *routine, uint64_t pc, uint64_t *stops,
                        size_t stops_max);
