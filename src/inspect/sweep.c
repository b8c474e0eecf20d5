#include "inspect/sweep.h"

#include "analysis/stuck.h"
#include "base/hash.h"
#include "inspect/batches.h"
#include "locks/waits.h"

/* How many are chosen from crowds, and how many with their owners and the cycles. */
#define SAMPLE_MAX 2048
#define CHOSEN_MAX 16384

struct candidate {
	uint64_t crowd;          /* what it has in common with others; 0 if it is not unmounted */
	const struct wait *wait; /* only if that has an owner */
	bool is_first_in_queue;
	bool is_awaited, is_chosen;
};

struct sweep {
	struct snapshot *snapshot;
	struct candidate *candidates; /* one for each listed thread */
	struct thread_waits waits;    /* those that have owners, of any thread */
	struct pid_vector *chosen;
	struct map lists_seen; /* of several owners, which their waiters share */
	struct arena arena;
};

static const struct wait *keep_wait(struct sweep *sweep, const struct snapshot_thread *thread)
{
	return thread->waits && thread->wait.owner
	               ? arena_copy(&sweep->arena, &thread->wait, 1, sizeof(thread->wait))
	               : NULL;
}

/* Stacks of one size are mostly the same stack, so this tells kinds of work apart without a walk. */
static uint64_t crowd_of(const struct snapshot_thread *thread)
{
	if (thread->waits && wait_has(&thread->wait, TRAIT_LOCK))
		return hash_number(HASH_START, (uint64_t)thread->wait.owner ?: thread->wait.address);
	const struct unmounted *state = &thread->virtual->state;
	uint64_t hash =
		hash_number(hash_number(HASH_START, state->status), state->chunk.end - state->chunk.sp);
	return hash_string(hash, thread->waits ? thread->wait.object : NULL);
}

static void read_candidate(struct wait_context *context, size_t index, struct snapshot_thread *thread,
                           void *data)
{
	struct sweep *sweep = data;
	sweep->candidates[index] = (struct candidate){0};
	if (!thread)
		return;
	wait_decode_java(context, thread);
	sweep->candidates[index] = (struct candidate){crowd_of(thread), keep_wait(sweep, thread),
	                                              thread->virtual->is_first_in_queue};
}

static void read_platform_waits(struct sweep *sweep)
{
	_cleanup_(wait_context_done) struct wait_context context;
	wait_context_init(&context, sweep->snapshot, 0);
	FOREACH (thread, sweep->snapshot->threads) {
		if (!(*thread)->java.address)
			continue;
		struct snapshot_thread copy = **thread;
		wait_decode_java(&context, &copy);
		VECTOR_ADD(&sweep->waits, (struct thread_wait){copy.model.tid, keep_wait(sweep, &copy)});
	}
}

static struct candidate *candidate_for(const struct sweep *sweep, pid_t tid)
{
	const struct virtual_threads *listed = &sweep->snapshot->virtual;
	const struct virtual_thread *thread = tid < 0 ? virtual_threads_find(listed, tid) : NULL;
	return thread ? &sweep->candidates[thread - listed->all.items] : NULL;
}

static void choose(struct sweep *sweep, pid_t tid)
{
	struct candidate *candidate = candidate_for(sweep, tid);
	if (candidate && candidate->crowd && sweep->chosen->count < CHOSEN_MAX &&
	    !TAKE(candidate->is_chosen, true))
		VECTOR_ADD(sweep->chosen, tid);
}

static void note_awaited(struct sweep *sweep, pid_t tid)
{
	struct candidate *candidate = candidate_for(sweep, tid);
	if (candidate)
		candidate->is_awaited = true;
}

static void visit_owners(struct sweep *sweep, const struct wait *wait, void (*visit)(struct sweep *, pid_t))
{
	if (!wait)
		return;
	visit(sweep, wait->owner);
	bool *seen;
	if (wait->owners.count && !MAP_RECALL(&sweep->lists_seen, (uintptr_t)wait->owners.items, seen))
		FOREACH (tid, wait->owners)
			visit(sweep, *tid);
}

/* A thread on a cycle can never move, and another waits for it. */
static void choose_cycles(struct sweep *sweep)
{
	FOREACH (each, sweep->waits)
		visit_owners(sweep, each->wait, note_awaited);
	map_done(&sweep->lists_seen);
	find_stuck_threads(&sweep->waits);
	FOREACH (each, sweep->waits) {
		const struct candidate *candidate = each->stuck ? candidate_for(sweep, each->tid) : NULL;
		if (candidate && candidate->is_awaited)
			choose(sweep, each->tid);
	}
}

/* Takes the oldest of each crowd, then the second of each, and so on. So rare kinds are there in full. */
static void choose_from_crowds(struct sweep *sweep)
{
	const struct virtual_thread_vector *listed = &sweep->snapshot->virtual.all;
	_cleanup_(map_done) struct map sizes = {0};
	_cleanup_(freep) size_t *ranks = xcalloc(listed->count, sizeof(*ranks));
	_cleanup_(freep) size_t *with_rank = xcalloc(listed->count + 1, sizeof(*with_rank));
	for (size_t i = 0; i < listed->count; i++) {
		const struct candidate *candidate = &sweep->candidates[i];
		size_t *size;
		MAP_RECALL(&sizes, candidate->crowd, size);
		/* Only the first in a queue shows whether the lock is ever released. */
		ranks[i] = candidate->is_first_in_queue ? 0 : (*size)++;
		with_rank[ranks[i]] += candidate->crowd != 0;
	}

	size_t last_rank = 0, room = SAMPLE_MAX;
	while (last_rank < listed->count && with_rank[last_rank] < room)
		room -= with_rank[last_rank++];
	for (size_t i = 0; i < listed->count; i++) {
		if (!sweep->candidates[i].crowd || ranks[i] > last_rank || (ranks[i] == last_rank && !room))
			continue;
		room -= ranks[i] == last_rank;
		choose(sweep, listed->items[i].tid);
	}
}

static void choose_owners(struct sweep *sweep)
{
	FOREACH (each, sweep->waits)
		if (each->tid > 0)
			visit_owners(sweep, each->wait, choose);
	for (size_t i = 0; i < sweep->chosen->count; i++)
		visit_owners(sweep, candidate_for(sweep, sweep->chosen->items[i])->wait, choose);
}

void sweep_choose(struct snapshot *snapshot, struct pid_vector *chosen)
{
	const struct virtual_thread_vector *listed = &snapshot->virtual.all;
	struct sweep sweep = {snapshot, .chosen = chosen};
	sweep.candidates = arena_alloc(&sweep.arena, listed->count, sizeof(*sweep.candidates));
	batches_visit(snapshot, read_candidate, &sweep);
	for (size_t i = 0; i < listed->count; i++)
		if (sweep.candidates[i].wait)
			VECTOR_ADD(&sweep.waits,
			           (struct thread_wait){listed->items[i].tid, sweep.candidates[i].wait});
	read_platform_waits(&sweep);

	choose_from_crowds(&sweep);
	choose_cycles(&sweep);
	choose_owners(&sweep);
	free(sweep.waits.items);
	map_done(&sweep.lists_seen);
	arena_done(&sweep.arena);
}
