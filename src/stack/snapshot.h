/* What is known of a target's threads: filled in by stack/, and then given waits by locks/. */
#pragma once

#include "hotspot/frames.h"
#include "hotspot/pollers.h"
#include "model/sign.h"
#include "native/unwind.h"
#include "stack/kept.h"

/* One address in native code. Thousands of frames share a few dozen of them. */
struct native_site {
	struct module *module; /* NULL for generated code */
	struct symbol symbol;
	struct unwind_rule rule;
	const struct traced_rule *traced; /* where no table gives a rule; or NULL */
	struct frame_vector frames;       /* with its inlined calls, in an arena */
	const char *callee;               /* in the application's code, as stack_callee has it */
	bool is_libc;                     /* its module is, or it is a part of musl that is linked in */
	bool signal_return;
};

/* A frame as it lies on the stack: it has one of `native` and `java`. */
struct stack_frame {
	const struct native_site *native;
	const struct java_code *java;
	uint64_t pc;
	/* Stacks are shared, so these count from the thread's origin. See stack_frame_base. */
	int64_t offset;
	int64_t fp_slot_offset : 63; /* equal to `offset` if there is no such slot */
	bool in_heap : 1;            /* as in struct frame_position */
};

VECTOR_TYPE(stack_frame_vector, struct stack_frame);

/* Taken up by stack_share and given up by stack_forget. `frames` is valid only while it has users. */
struct shared_stack {
	size_t users;
	struct stack_frame_vector frames;
	struct frame_list list;
};

static inline const struct frame_vector *stack_frame_calls(const struct stack_frame *frame)
{
	return frame->native ? &frame->native->frames : &frame->java->frames;
}

/* What only a virtual thread without a carrier has. */
struct unmounted_thread {
	struct virtual_thread listed;
	struct unmounted state;
	struct poll_request request;
	bool is_first_in_queue; /* of a lock, so that each release wakes it */
};

/* Where a call returns to. */
struct return_point {
	uint64_t pc, sp;
};

/* What a decoder knows of a lock that records no owner. */
struct unowned_lock {
	const struct lock_code *code; /* NULL for any other wait */
	unsigned word_size;
	unsigned holders_max;   /* as its state has it, or HOLDERS_UNCOUNTED */
	bool waits_for_writers; /* the waiter is a reader, and only the writers ahead of it wait for the
	                           holders */
};

struct snapshot_thread {
	struct thread model; /* the wait is kept below until the report is made */
	pid_t inner_tid;     /* in the target's pid namespace; 0 if unknown */
	char state;
	struct task_syscall syscall;
	struct task_schedstat schedstat;
	bool has_run; /* since its first take */
	struct registers registers;
	bool sampled; /* as in thread_copy */
	struct java_anchor anchor_before_sample;
	const struct java_thread *listed; /* in the snapshot's latest list; or NULL */
	struct java_thread java;          /* as of its last take */
	/* The virtual thread that it stands for, as of its last take; 0 and NULL for a thread of the
	 * kernel's. */
	uint64_t unmounted;
	struct unmounted_thread *virtual;
	struct stack_frame_vector stack;
	struct shared_stack *shared; /* what owns those frames, unless the thread does */
	uint64_t stack_origin;
	struct return_point return_to_java; /* from its innermost native frames; 0 if the walk lost them */
	struct kept_stack *kept;            /* NULL if the walk kept none */

	bool waits;
	struct wait wait;
	/* Tells one lock from another over time; 0 for those that a collector moves. */
	uint64_t lock_identity;
	/* If not 0, changes whenever the lock is released. */
	uint64_t lock_epoch;
	/* If not 0, changes whenever it or another thread starts a new wait on that object. */
	uint64_t wait_turn;
	uint64_t wait_limit_us; /* the timeout of a wait for I/O, if it has one */
	struct unowned_lock unowned;
	struct return_point wait_exit; /* where it gets to once a wait that it spins in ends; sp may be 0 */
	struct sign sign;
};

/* A native frame's stack pointer, or java_cursor_base. */
static inline uint64_t stack_frame_base(const struct snapshot_thread *thread, const struct stack_frame *frame)
{
	return thread->stack_origin + frame->offset;
}

/* Of a Java frame, as in struct frame_position. */
static inline uint64_t stack_frame_fp_slot(const struct snapshot_thread *thread,
                                           const struct stack_frame *frame)
{
	return frame->fp_slot_offset == frame->offset ? 0 : thread->stack_origin + frame->fp_slot_offset;
}

/* Frees its stack, or gives up its share. */
void stack_forget(struct snapshot_thread *thread);

struct snapshot {
	struct target *target;
	struct report *report;
	struct modules modules;
	struct unwinder *unwinder;
	struct vm *vm; /* NULL unless it is a HotSpot that can be read */
	struct java_thread_vector java_threads;
	struct map java_by_tid;
	VECTOR(struct snapshot_thread *) threads;
	struct map by_inner_tid;
	struct map sites;
	struct map shared_stacks, shared_frames; /* as sharing.c keeps them */
	struct map ways_to_leaves;               /* as traced-link.c keeps them */
	struct map functions;                    /* as stack/call-sites-aarch64.c keeps them */
	bool keeps_stacks; /* of all threads, as in kept.h; else only of those that may spin */
	struct map deduced_locks, looks_as_holder; /* as locks/holders.c keeps them */
	struct virtual_threads virtual;
	/* What was found by searching that list, and is forgotten with it. */
	struct map virtual_hints;
	struct pollers pollers;
	struct arena arena;
};

void snapshot_init(struct snapshot *snapshot, struct target *target, const struct symbol_options *options,
                   struct report *report);
void snapshot_done(struct snapshot *snapshot);

/* Starts a new look: forgets cached memory, and finds the JVM and its threads again. */
void snapshot_refresh(struct snapshot *snapshot);

/* Lists the virtual threads anew. `virtual.in_use` must be set. */
void snapshot_list_virtual_threads(struct snapshot *snapshot);

/* Adds a thread, or forgets one that has ended. Neither keeps the order. */
void snapshot_add(struct snapshot *snapshot, struct snapshot_thread *thread, pid_t tid, pid_t inner_tid);
void snapshot_drop(struct snapshot *snapshot, size_t index);
/* Gives a thread the inner tid that was not known when it was added. One that is not positive is ignored. */
void snapshot_identify(struct snapshot *snapshot, struct snapshot_thread *thread, pid_t inner_tid);

struct snapshot_thread *snapshot_find(const struct snapshot *snapshot, pid_t inner_tid);
struct snapshot_thread *snapshot_find_java(const struct snapshot *snapshot, uint64_t java_thread);
/* By the java.lang.Thread of a platform thread. */
struct snapshot_thread *snapshot_find_by_object(const struct snapshot *snapshot, uint64_t thread_object);

/* The java.lang.Thread whose code it runs: its mounted virtual thread, the unmounted one that it stands for,
 * or its own. 0 if it has none. Its stack need not have been taken. */
uint64_t snapshot_thread_object(const struct snapshot *snapshot, const struct snapshot_thread *thread);

/* The thread that runs the JVM's safepoint operations. The snapshot must have a VM. */
struct snapshot_thread *snapshot_find_vm_thread(const struct snapshot *snapshot);

struct copy_hints snapshot_hints(const struct snapshot *snapshot, const struct snapshot_thread *thread);

/* Call just before asking for a sample of the thread. */
void snapshot_expect_sample(const struct snapshot *snapshot, struct snapshot_thread *thread);
