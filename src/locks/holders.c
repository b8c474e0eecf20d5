#include "locks/holders.h"

#include "base/hash.h"
#include "base/text.h"
#include "locks/describe.h"
#include "locks/futex-wait.h"
#include "locks/pthread-code.h"
#include "paths/replay.h"

void wait_set_unowned(struct snapshot_thread *thread, struct unowned_lock lock)
{
	thread->unowned = lock;
	thread->lock_identity = thread->wait.address;
}

void holders_ask_for(struct snapshot *snapshot, const struct snapshot_thread *waiter)
{
	map_put(&snapshot->deduced_locks, waiter->wait.address, snapshot);
}

/* The lock that the thread waits for, if it is of the waiter's family; else 0. Some of the C library's record
 * their owners, and so name no family. */
static uint64_t awaited_in_family(const struct snapshot_thread *thread, const struct snapshot_thread *waiter)
{
	bool are_plain = !thread->wait.plain.is_refined && !waiter->wait.plain.is_refined;
	bool is_same_family = thread->unowned.code ? thread->unowned.code == waiter->unowned.code
	                                           : are_plain && thread->wait.kind == waiter->wait.kind;
	return thread->waits && is_same_family ? thread->wait.address : 0;
}

/* The mutex that a thread will take again when its wait on a condition variable ends, or 0. */
static uint64_t mutex_let_go(struct wait_context *context, const struct snapshot_thread *thread)
{
	const struct kept_frame *caller = thread->kept->frames.items;
	bool is_direct =
		thread->waits && thread->wait.kind == WAIT_CONDVAR && thread->kept->frames.count &&
		caller->index == libc_frame_count(thread) &&
		contains_any(thread->stack.items[caller->index].native->callee, pthread_mutex_code.others);
	return is_direct ? replay_argument(&context->for_holders, thread, caller, 1) : 0;
}

static bool holds(struct wait_context *context, const struct snapshot_thread *thread, uint64_t awaited,
                  const struct sought_lock *lock)
{
	if (!thread->kept)
		return false;
	struct {
		bool is_known, holds;
	} * answer;
	MAP_RECALL(&thread->kept->answers, hash_number(lock->address, awaited), answer);
	if (!answer->is_known && context->for_holders.steps_left) {
		if (!awaited && lock->code == &pthread_mutex_code)
			awaited = mutex_let_go(context, thread);
		answer->holds = thread_holds_lock(&context->for_holders, thread, lock, awaited);
		answer->is_known = context->for_holders.steps_left > 0;
	}
	return answer->holds;
}

struct holders {
	struct tid_list all;
	pid_t longest; /* it has held the lock in the most looks, while other readers may come and go */
	bool has_patient_writer;
	bool are_all_passing;
};

static bool is_patient_writer(const struct snapshot_thread *thread, uint64_t lock)
{
	return thread->waits && thread->unowned.code && thread->wait.address == lock && !thread->wait.timed &&
	       !thread->unowned.waits_for_writers;
}

/* Whether it may have let go and come back. One that waits for another lock can wake and get nowhere. */
static bool may_be_passing(const struct snapshot_thread *holder)
{
	return !holder->waits || (holder->has_run && !wait_has(&holder->wait, TRAIT_LOCK));
}

static struct holders find_holders(struct wait_context *context, const struct snapshot_thread *waiter)
{
	const struct sought_lock *lock =
		&(struct sought_lock){waiter->unowned.code, waiter->wait.address, waiter->unowned.word_size};
	struct snapshot *snapshot = context->snapshot;
	_cleanup_(vector_done) struct pid_vector tids = {0};
	struct holders holders = {.are_all_passing = true};
	unsigned most_looks = 0, *looks;
	FOREACH (thread, snapshot->threads) {
		pid_t tid = (*thread)->model.tid;
		holders.has_patient_writer |= is_patient_writer(*thread, lock->address);
		if (!holds(context, *thread, awaited_in_family(*thread, waiter), lock))
			continue;
		VECTOR_ADD(&tids, tid);
		holders.are_all_passing &= may_be_passing(*thread);
		MAP_RECALL(&snapshot->looks_as_holder, hash_number(lock->address, tid), looks);
		if (++*looks > most_looks) {
			most_looks = *looks;
			holders.longest = tid;
		}
	}
	ARENA_KEEP(&snapshot->report->arena, holders.all, tids);
	return holders;
}

void holders_deduce(struct wait_context *context, struct snapshot_thread *waiter)
{
	struct snapshot *snapshot = context->snapshot;
	struct wait *wait = &waiter->wait;
	const struct unowned_lock *lock = &waiter->unowned;
	if (!waiter->waits || !lock->code ||
	    (target_is_live(snapshot->target) && !map_get(&snapshot->deduced_locks, wait->address)))
		return;

	struct holders *holders;
	if (!RECALL(context, "deduced holders", wait->address, holders))
		*holders = find_holders(context, waiter);
	if (!holders->all.count) {
		wait_doubt_owner(waiter, "it records none, and no thread's code is sure to release it");
	} else if (holders->all.count > lock->holders_max) {
		wait_doubt_owner(waiter, "more threads seem to hold it than its state allows");
	} else if (holders->are_all_passing && lock->holders_max != HOLDERS_UNCOUNTED &&
	           holders->all.count < lock->holders_max) {
		wait_doubt_owner(waiter,
		                 "it has a reader that was not found, and the others may come and go");
	} else {
		wait_set_deduced_owners(wait, holders->all, holders->longest);
		wait->has_way_out |= lock->waits_for_writers && !holders->has_patient_writer;
	}
}
