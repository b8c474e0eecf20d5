#include "locks/waits.h"

#include "locks/decoders.h"
#include "locks/hotspot/held-monitors.h"

/* If each waiter listed each holder, a report would grow with the square of the threads. */
#define SHORT_LIST_MAX 64
#define LONG_LIST_COPIES_MAX 8

/* The most specific first: a wait is named as the program sees it, not as the JVM or libc builds it. */
static const struct {
	wait_decoder *decode;
	bool needs_jvm;
} decoders[] = {
	{decode_kernel_sleep, false}, {decode_jni_critical, true}, {decode_safepoint, true},
	{decode_handshake, true},     {decode_class_init, true},   {decode_monitor, true},
	{decode_park, true},          {decode_sleep, true},        {decode_spin, false},
	{decode_futex, false},        {decode_file_lock, false},   {decode_system_call, false},
};

void wait_decode(struct wait_context *context, struct snapshot_thread *thread)
{
	thread->waits = false;
	for (size_t i = 0; i < ELEMENTS(decoders) && !thread->waits; i++) {
		thread->wait = (struct wait){0};
		thread->lock_identity = thread->lock_epoch = thread->wait_turn = thread->wait_limit_us = 0;
		thread->waits = (context->snapshot->vm || !decoders[i].needs_jvm) &&
		                decoders[i].decode(context, thread);
	}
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
