/* The search for threads that can never move, against one that tries every set of threads. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/stuck.h"
#include "random-rounds.h"

#define THREADS_MAX 10
#define STRANGER 999

/* Every other thread is one that the kernel does not know. */
static pid_t tid_of(size_t index)
{
	return index % 2 ? -(pid_t)index : (pid_t)index + 1;
}

static bool is_in(unsigned set, pid_t tid)
{
	for (size_t i = 0; i < THREADS_MAX; i++)
		if (tid_of(i) == tid)
			return set >> i & 1;
	return false;
}

/* Whether it stays blocked if the threads in the set never move, and all others do. */
static bool is_blocked_by(unsigned set, const struct wait *wait)
{
	if (!wait || wait->timed)
		return false;
	if (!wait->owners.count)
		return wait_owner_is_lost(wait) || is_in(set, wait->owner);
	size_t unmoving = 0;
	FOREACH (tid, wait->owners)
		unmoving += is_in(set, *tid);
	return wait->any_owner_will_do ? unmoving == wait->owners.count : unmoving > 0;
}

/* The union of all sets whose members block each other. */
static unsigned stuck_by_brute_force(const struct thread_waits *threads)
{
	unsigned stuck = 0;
	for (unsigned set = 0; set < 1U << threads->count; set++) {
		bool holds = true;
		for (size_t i = 0; holds && i < threads->count; i++)
			holds = !(set >> i & 1) || is_blocked_by(set, threads->items[i].wait);
		if (holds)
			stuck |= set;
	}
	return stuck;
}

static void check_followed(const struct thread_wait *thread, unsigned stuck)
{
	const struct wait *wait = thread->wait;
	if (wait && wait->owners.count && wait->any_owner_will_do) {
		/* One that can move, if there is any. */
		struct wait untimed = *wait;
		untimed.timed = false;
		assert_true(tid_list_has(&wait->owners, thread->followed));
		assert_int_equal(is_in(stuck, thread->followed), is_blocked_by(stuck, &untimed));
		return;
	}
	pid_t first_stuck = 0;
	for (size_t i = 0; wait && thread->stuck && !first_stuck && i < wait->owners.count; i++)
		if (is_in(stuck, wait->owners.items[i]))
			first_stuck = wait->owners.items[i];
	assert_int_equal(thread->followed, first_stuck);
}

/* Returns how many are stuck. */
static int check(struct thread_waits *threads)
{
	unsigned stuck = stuck_by_brute_force(threads);
	find_stuck_threads(threads);
	FOREACH (thread, *threads) {
		assert_int_equal(thread->stuck, is_in(stuck, thread->tid));
		check_followed(thread, stuck);
	}
	return __builtin_popcount(stuck);
}

static struct wait wait_for_set(unsigned set, pid_t *list)
{
	struct wait wait = {.owners.items = list};
	for (size_t i = 0; i < THREADS_MAX; i++)
		if (set >> i & 1)
			list[wait.owners.count++] = tid_of(i);
	if (wait.owners.count) {
		wait.owner_state = OWNER_THREAD;
		wait.owner = list[0];
	}
	if (wait.owners.count == 1)
		wait.owners.count = 0;
	return wait;
}

static void every_graph_of_four_threads(void **state)
{
	/* Each thread has four bits of the graph's number for its owners, and one for its need. */
	enum {
		COUNT = 4,
		BITS = COUNT + 1
	};
	for (unsigned graph = 0; graph < 1U << (COUNT * BITS); graph++) {
		pid_t lists[COUNT][THREADS_MAX];
		struct wait waits[COUNT];
		struct thread_wait items[COUNT];
		for (size_t i = 0; i < COUNT; i++) {
			unsigned bits = graph >> (i * BITS);
			waits[i] = wait_for_set(bits % (1U << COUNT), lists[i]);
			waits[i].any_owner_will_do = bits >> COUNT & 1;
			items[i] = (struct thread_wait){tid_of(i), &waits[i]};
		}
		check(&(struct thread_waits){items, COUNT});
	}
}

static struct wait random_wait(unsigned short random[3], size_t count, pid_t *list)
{
	unsigned set = 0;
	for (long owners = 1 + nrand48(random) % 3; owners > 0; owners--)
		set |= 1U << nrand48(random) % count;
	struct wait wait = wait_for_set(set, list);
	switch (nrand48(random) % 12) {
	case 0:
		return (struct wait){.owner_state = OWNER_ENDED};
	case 1:
		return (struct wait){.owner_state = OWNER_UNKNOWN};
	case 2:
		list[0] = wait.owner = STRANGER;
		return wait;
	default:
		return wait;
	}
}

static void random_graphs_with_timeouts_strangers_and_shared_locks(void **state)
{
	uint64_t seed = random_seed();
	unsigned short random[3] = {seed, seed >> 16, seed >> 32};
	int rounds = random_rounds(10000, 1000000), partly_stuck = 0;
	for (int round = 0; round < rounds; round++) {
		size_t count = 1 + nrand48(random) % THREADS_MAX;
		pid_t lists[THREADS_MAX][THREADS_MAX];
		struct wait waits[THREADS_MAX];
		struct thread_wait items[THREADS_MAX];
		for (size_t i = 0; i < count; i++) {
			bool shares_a_lock = i && nrand48(random) % 4 == 0;
			waits[i] = shares_a_lock ? waits[nrand48(random) % i]
			                         : random_wait(random, count, lists[i]);
			waits[i].any_owner_will_do = nrand48(random) % 2;
			waits[i].timed = nrand48(random) % 8 == 0;
			items[i] = (struct thread_wait){tid_of(i), nrand48(random) % 8 ? &waits[i] : NULL};
		}
		int stuck = check(&(struct thread_waits){items, count});
		partly_stuck += stuck > 0 && stuck < (int)count;
	}
	/* Graphs in which all move, or none does, would test little. */
	assert_true(partly_stuck > rounds / 4);
}

/* With an edge from each worker to each other, this would not fit in memory. */
static void a_pool_of_100000_workers_is_freed_by_one(void **state)
{
	const size_t count = 100000;
	_cleanup_(freep) pid_t *workers = xcalloc(count, sizeof(*workers));
	struct wait wait = {.owner_state = OWNER_THREAD,
	                    .owner = 1,
	                    .owners = {workers, count},
	                    .any_owner_will_do = true};
	_cleanup_(vector_done) struct thread_waits threads = {0};
	for (size_t i = 0; i < count; i++) {
		workers[i] = tid_of(i);
		VECTOR_ADD(&threads, (struct thread_wait){workers[i], &wait});
	}
	find_stuck_threads(&threads);
	assert_true(threads.items[0].stuck);

	threads.items[count - 1].wait = NULL;
	find_stuck_threads(&threads);
	assert_false(threads.items[0].stuck);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_graph_of_four_threads),
		cmocka_unit_test(random_graphs_with_timeouts_strangers_and_shared_locks),
		cmocka_unit_test(a_pool_of_100000_workers_is_freed_by_one),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
