#include "locks/waits.h"

#include "locks/decoders.h"
#include "locks/hotspot/held-monitors.h"
#include "locks/libraries/refiners.h"
#include "stack/query.h"

/* If each waiter listed each holder, a report would grow with the square of the threads. */
#define SHORT_LIST_MAX 64
#define LONG_LIST_COPIES_MAX 8

/* The kinds of thread that a decoder is asked about. */
enum subject {
	WITHOUT_JVM = 1 << 0, /* a thread of the kernel's, in a process that has none */
	IN_JVM = 1 << 1,
	UNMOUNTED = 1 << 2,
	BY_HEAP_ALONE = 1 << 3, /* any Java thread, whose stack need not be known */
	KERNEL_THREAD = WITHOUT_JVM | IN_JVM,
};

/* The most specific first: a wait is named as the program sees it, not as the JVM or libc builds it. */
static const struct {
	wait_decoder *decode;
	unsigned subjects;
} decoders[] = {
	{decode_kernel_sleep, KERNEL_THREAD},
	{decode_jni_critical, IN_JVM},
	{decode_safepoint, IN_JVM},
	{decode_handshake, IN_JVM},
	{decode_class_init, IN_JVM},
	{decode_poller_wait, UNMOUNTED},
	{decode_monitor, IN_JVM | UNMOUNTED | BY_HEAP_ALONE},
	{decode_park, IN_JVM | UNMOUNTED | BY_HEAP_ALONE},
	{decode_sleep, IN_JVM | UNMOUNTED},
	{decode_blocked_exit, IN_JVM},
	{decode_spin, KERNEL_THREAD},
	{decode_futex, KERNEL_THREAD},
	{decode_file_lock, KERNEL_THREAD},
	{decode_system_call, KERNEL_THREAD},
};

static void decode_as(struct wait_context *context, struct snapshot_thread *thread, enum subject subject)
{
	thread->waits = false;
	for (size_t i = 0; i < ELEMENTS(decoders) && !thread->waits; i++) {
		if (!(decoders[i].subjects & subject))
			continue;
		thread->wait = (struct wait){0};
		thread->lock_identity = thread->lock_epoch = thread->wait_turn = thread->wait_limit_us = 0;
		thread->unowned = (struct unowned_lock){0};
		thread->wait_exit = (struct return_point){0};
		thread->waits = decoders[i].decode(context, thread);
	}
}

static wait_decoder *const refiners[] = {
	refine_gpu_wait,  refine_gil,        refine_future,     refine_openmp_barrier, refine_rust_lock,
	refine_absl_lock, refine_nsync_lock, refine_futex_lock, refine_hand_made_spin,
};

static void refine(struct wait_context *context, struct snapshot_thread *thread)
{
	const struct stack_frame *caller = stack_first_outside_system(thread);
	if (!caller || !stack_frame_in_application(caller))
		return;
	const struct wait *wait = &thread->wait;
	struct plain_wait plain = {true, thread->waits, .kind = wait->kind};
	bool awaits_signal =
		wait_has(wait, TRAIT_NATIVE_SIGNAL) && !wait->timed && stack_in_foreign_call(thread);
	plain.would_stall = thread->waits && (wait_has(wait, TRAIT_LOCK) || awaits_signal);
	for (size_t i = 0; i < ELEMENTS(refiners); i++) {
		if (refiners[i](context, thread)) {
			thread->waits = true;
			thread->wait.plain = plain;
			return;
		}
	}
}

void wait_decode(struct wait_context *context, struct snapshot_thread *thread)
{
	if (thread->unmounted) {
		decode_as(context, thread, UNMOUNTED);
		return;
	}
	decode_as(context, thread, context->snapshot->vm ? IN_JVM : WITHOUT_JVM);
	refine(context, thread);
}

void wait_decode_java(struct wait_context *context, struct snapshot_thread *thread)
{
	decode_as(context, thread, BY_HEAP_ALONE);
}

/* Leaves a long list of holders only to the first few waiters of its lock. */
static void limit_owner_lists(struct snapshot *snapshot)
{
	_cleanup_(map_done) struct map copies_of_list = {0};
	FOREACH (thread, snapshot->threads) {
		struct tid_list *owners = &(*thread)->wait.owners;
		if (!(*thread)->waits || owners->count <= SHORT_LIST_MAX)
			continue;
		unsigned *copies;
		MAP_RECALL(&copies_of_list, (uintptr_t)owners->items, copies);
		if (++*copies > LONG_LIST_COPIES_MAX)
			*owners = (struct tid_list){0};
	}
}

void waits_finish(struct snapshot *snapshot)
{
	if (snapshot->vm)
		mark_held_monitors(snapshot);
	limit_owner_lists(snapshot);
}
