/* Reading a live process in batches: its threads, and its pages. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/timespan.h"
#include "capture/copier.h"

/* Enough to go round the copier's ring twice, and to leave its last batch short. */
#define THREADS 601
#define NO_SUCH_TID (TID_MAX + 1)

/* Each thread's record is its entry here, in memory that the test shares. */
static struct sleeper {
	uint64_t tid, mark_address, wakes;
} * sleepers;
static pid_t child;
static struct live *live;
static uint8_t *pages;
static size_t page_size;

static void *sleep_with_mark(void *argument)
{
	struct sleeper *self = argument;
	volatile uint64_t mark = self->tid = syscall(SYS_gettid);
	self->mark_address = (uintptr_t)&mark;
	for (;; self->wakes++)
		syscall(SYS_ppoll, NULL, 0, NULL, NULL, 0);
	return NULL;
}

static void only_wake(int signal)
{
}

static bool is_asleep(const volatile struct sleeper *sleeper)
{
	struct task_syscall call;
	return sleeper->mark_address &&
	       task_read_syscall(live->target.proc_fd, (pid_t)sleeper->tid, &call) >= 0 &&
	       call.number == SYS_ppoll;
}

/* Of three pages, the second cannot be read. */
static void map_pages(void)
{
	page_size = sysconf(_SC_PAGESIZE);
	pages = mmap(NULL, 3 * page_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	assert_int_equal(mprotect(pages + page_size, page_size, PROT_NONE), 0);
}

static int start_child(void **state)
{
	sleepers = mmap(NULL, THREADS * sizeof(*sleepers), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
	                -1, 0);
	map_pages();
	child = fork();
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		signal(SIGUSR1, only_wake);
		pthread_t thread;
		for (size_t i = 1; i < THREADS; i++)
			pthread_create(&thread, NULL, sleep_with_mark, &sleepers[i]);
		sleep_with_mark(&sleepers[0]);
	}
	assert_true(live_open(child, false, &live, &(struct error){0}) >= 0);
	for (size_t i = 0; i < THREADS; i++)
		while (!is_asleep(&sleepers[i]))
			sleep_us(MSEC);
	return live_refresh(live);
}

static int end_child(void **state)
{
	live_closep(&live);
	kill(child, SIGKILL);
	return waitpid(child, NULL, 0) != child;
}

static void order_all(struct copy_order orders[static THREADS])
{
	for (size_t i = 0; i < THREADS; i++)
		orders[i] = (struct copy_order){
			(pid_t)sleepers[i].tid,
			{.record_address = (uintptr_t)&sleepers[i], .record_size = sizeof(*sleepers)}};
}

/* From the copy alone, and not from the memory below it. */
static uint64_t copied_word(struct memory_overlay copy, uint64_t address)
{
	copy.below = NULL;
	return memory_u64(&copy.memory, address);
}

static void check_each_order(size_t batch_size)
{
	const size_t gone = 40, without_record = 200;
	struct copy_order orders[THREADS];
	order_all(orders);
	orders[gone].tid = NO_SUCH_TID;
	orders[without_record].hints.record_address = (uintptr_t)pages + page_size;

	_cleanup_(copier_freep) struct copier *copier = copier_new(live, orders, THREADS);
	for (size_t i = 0; i < THREADS; i++) {
		const struct copy_result *result = copier_next(copier);
		if (i == gone) {
			assert_int_equal(result->status, -ESRCH);
			continue;
		}
		/* One range that cannot be read leaves its whole batch to the caller. */
		if (i / batch_size == without_record / batch_size) {
			assert_int_equal(result->status, -EAGAIN);
			continue;
		}
		assert_int_equal(result->status, 0);
		/* Now and then the second thread gets as far ahead as it may. */
		if (i % 100 == 0)
			sleep_us(20 * MSEC);
		assert_int_equal(copied_word(result->copy.stack, sleepers[i].mark_address), sleepers[i].tid);
		assert_int_equal(copied_word(result->copy.record, orders[i].hints.record_address),
		                 sleepers[i].tid);
	}
}

static void each_order_gets_its_own_threads_copy(void **state)
{
	check_each_order(COPIES_AT_ONCE);
}

static void a_record_that_cannot_be_read_costs_no_stack(void **state)
{
	struct copy_hints hints = {.record_address = (uintptr_t)pages + page_size,
	                           .record_size = sizeof(*sleepers)};
	struct thread_copy copy;
	assert_int_equal(live_copy_blocked(live, (pid_t)sleepers[1].tid, &hints, &copy), 0);
	assert_int_equal(copied_word(copy.stack, sleepers[1].mark_address), sleepers[1].tid);
	assert_int_equal(copied_word(copy.record, hints.record_address), 0);
}

static void and_so_it_does_on_one_cpu(void **state)
{
	cpu_set_t all, one;
	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	assert_int_equal(sched_getaffinity(0, sizeof(all), &all), 0);
	assert_int_equal(sched_setaffinity(0, sizeof(one), &one), 0);
	each_order_gets_its_own_threads_copy(state);
	assert_int_equal(sched_setaffinity(0, sizeof(all), &all), 0);
}

static void and_with_few_descriptors(void **state)
{
	struct rlimit before;
	assert_int_equal(getrlimit(RLIMIT_NOFILE, &before), 0);
	_cleanup_(closep) int first_free = dup(live->target.proc_fd);
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){first_free + 8, before.rlim_max}), 0);
	check_each_order(1);
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &before), 0);
}

static void a_copy_is_outdated_once_its_thread_has_run(void **state)
{
	struct copy_order orders[THREADS];
	order_all(orders);
	_cleanup_(copier_freep) struct copier *copier = copier_new(live, orders, THREADS);
	const struct copy_result *result = copier_next(copier);
	assert_false(copier_is_outdated(copier, result));
	uint64_t wakes = sleepers[0].wakes;
	assert_int_equal(syscall(SYS_tgkill, child, orders[0].tid, SIGUSR1), 0);
	while (sleepers[0].wakes == wakes || !is_asleep(&sleepers[0]))
		sleep_us(MSEC);
	assert_true(copier_is_outdated(copier, result));
	assert_false(copier_is_outdated(copier, copier_next(copier)));
}

static void the_heap_that_a_walk_sees_is_no_older_than_its_copy(void **state)
{
	struct copy_order orders[THREADS];
	order_all(orders);
	pages[0] = 1;
	assert_int_equal(memory_u8(&live->target.recent.memory, (uintptr_t)pages), 1);
	pages[0] = 2;
	/* It is also freed with most of its orders left. */
	_cleanup_(copier_freep) struct copier *copier = copier_new(live, orders, THREADS);
	assert_int_equal(memory_u8(&copier_next(copier)->copy.stack.memory, (uintptr_t)pages), 2);
}

static void a_page_that_cannot_be_prefetched_costs_no_other(void **state)
{
	struct memory_cache *cache = &live->target.recent;
	uint64_t addresses[] = {(uintptr_t)pages, (uintptr_t)pages + page_size,
	                        (uintptr_t)pages + 2 * page_size};
	pages[0] = 3;
	pages[2 * page_size] = 4;
	memory_cache_forget(cache);
	memory_cache_prefetch(cache, addresses, ELEMENTS(addresses), 1);
	pages[0] = 5;
	assert_int_equal(memory_u8(&cache->memory, addresses[0]), 3);
	assert_int_equal(memory_read(&cache->memory, addresses[1], &(uint8_t){0}, 1), -EFAULT);
	assert_int_equal(memory_u8(&cache->memory, addresses[2]), 4);
}

/* Reads the first pages of a mapping of the test's own, changes the next, and says if the cache had that. */
static bool reads_ahead(int flags, size_t pages_read, bool next_is_other_mapping)
{
	const size_t size = 16 * page_size;
	uint8_t *start = mmap(NULL, size, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
	uint8_t *next = start + 6 * page_size;
	if (next_is_other_mapping)
		assert_int_equal(madvise(next, page_size, MADV_DONTFORK), 0);
	_cleanup_(live_closep) struct live *own = NULL;
	assert_true(live_open(getpid(), false, &own, &(struct error){0}) >= 0);
	struct memory *cache = &own->target.recent.memory;
	for (size_t i = pages_read; i > 0; i--)
		assert_int_equal(memory_read(cache, (uintptr_t)next - i * MEMORY_PAGE, &(uint8_t){0}, 1), 0);
	*next = 1;
	bool had_it = memory_u8(cache, (uintptr_t)next) == 0;
	munmap(start, size);
	return had_it;
}

static void a_cache_reads_ahead_only_of_a_run_in_one_private_mapping(void **state)
{
	assert_true(reads_ahead(MAP_PRIVATE, 5, false));
	assert_false(reads_ahead(MAP_PRIVATE, 2, false));
	assert_false(reads_ahead(MAP_PRIVATE, 5, true));
	assert_false(reads_ahead(MAP_SHARED, 5, false));
}

static void the_early_list_of_threads_and_a_later_one_are_whole(void **state)
{
	_cleanup_(live_closep) struct live *early = NULL;
	assert_true(live_open(child, true, &early, &(struct error){0}) >= 0);
	for (int i = 0; i < 2; i++) {
		_cleanup_(vector_done) struct pid_vector tids = {0};
		live_list_threads(early, &tids);
		assert_int_equal(tids.count, THREADS);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_order_gets_its_own_threads_copy),
		cmocka_unit_test(and_so_it_does_on_one_cpu),
		cmocka_unit_test(and_with_few_descriptors),
		cmocka_unit_test(a_record_that_cannot_be_read_costs_no_stack),
		cmocka_unit_test(a_copy_is_outdated_once_its_thread_has_run),
		cmocka_unit_test(the_heap_that_a_walk_sees_is_no_older_than_its_copy),
		cmocka_unit_test(a_page_that_cannot_be_prefetched_costs_no_other),
		cmocka_unit_test(a_cache_reads_ahead_only_of_a_run_in_one_private_mapping),
		cmocka_unit_test(the_early_list_of_threads_and_a_later_one_are_whole),
	};
	return cmocka_run_group_tests(tests, start_child, end_child);
}
