/* From pools as they were read to findings. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "made-up-process.h"

#define THRESHOLD (30 * SEC)

/* The threads with the tids from `first` to `last`. */
static struct tid_list tids(struct play *play, pid_t first, pid_t last)
{
	struct tid_list list = {arena_alloc(&play->report->arena, ELEMENTS(play->actors), sizeof(pid_t))};
	for (pid_t tid = first; tid && tid <= last; tid++)
		list.items[list.count++] = tid;
	return list;
}

static struct pool *add_pool(struct play *play, enum pool_kind kind, const char *name,
                             struct tid_list servers)
{
	struct pool *pool = &play->pools[play->pool_count++];
	*pool = (struct pool){kind, play->pool_count, 1, "Pool", name, .size = 2, .limit = 2, .busy = 2};
	pool->is_full = true;
	pool->queued = pool_runs_tasks(pool->kind) ? 5 : 0;
	pool->servers = servers;
	return pool;
}

static struct actor *add_reader(struct play *play, const char *name)
{
	struct actor *actor = add_actor(play, name, "query");
	wait_for(actor, WAIT_IO, 0, NULL)->object = "tcp 10.0.0.7:5432";
	return actor;
}

static struct actor *add_pool_waiter(struct play *play, const char *name, struct pool *pool)
{
	struct actor *actor = add_actor(play, name, "borrow");
	struct wait *wait = wait_for(actor, WAIT_PARK, 0, NULL);
	wait->pool = pool->key;
	wait->owners = pool->servers;
	wait->owner = pool->servers.count ? pool->servers.items[0] : 0;
	wait->any_owner_will_do = true;
	wait->has_way_out = !pool_runs_tasks(pool->kind);
	actor->now.lock_epoch = pool->mark;
	if (!pool_runs_tasks(pool->kind))
		pool->waiters = tids(play, pool->waiters.count ? pool->waiters.items[0] : actor->thread.tid,
		                     actor->thread.tid);
	return actor;
}

/* Its workers a and b read from a socket. */
static struct pool *add_stuck_executor(struct play *play)
{
	add_reader(play, "a");
	add_reader(play, "b");
	return add_pool(play, POOL_EXECUTOR, "http", tids(play, 1, 2));
}

static void assert_cause(struct play *play, enum cause_kind cause, const char *words)
{
	const struct finding *finding = play->report->findings.items;
	assert_int_equal(finding->cause, cause);
	if (!contains(finding->summary, words))
		fail_msg("no '%s' in: %s", words, finding->summary);
}

static void a_still_executor_is_saturated(void **state)
{
	PLAY(play);
	add_pool_waiter(&play, "client", add_stuck_executor(&play));
	assert_verdict(&play, "stall/none a b < client");
	assert_cause(&play, CAUSE_POOL_SATURATED, "2 busy workers and 5 tasks queued");
	assert_cause(&play, CAUSE_POOL_SATURATED, "tcp 10.0.0.7:5432");
}

static void not_if_nothing_is_queued(void **state)
{
	PLAY(play);
	add_stuck_executor(&play)->queued = 0;
	assert_verdict(&play, "");
}

static void nor_if_it_has_completed_a_task(void **state)
{
	PLAY(play);
	struct pool *pool = add_stuck_executor(&play);
	take_look(&play);
	pool->mark++;
	assert_verdict(&play, "");
}

static void nor_if_one_worker_computes(void **state)
{
	PLAY(play);
	add_stuck_executor(&play);
	play.actors[1].now.waits = false;
	burn_cpu(&play.actors[1]);
	assert_verdict(&play, "");
}

static void nor_if_one_gets_replies(void **state)
{
	PLAY(play);
	add_stuck_executor(&play);
	play.actors[1].step.runs = 1;
	assert_verdict(&play, "");
}

static void nor_if_a_rule_ignores_its_workers(void **state)
{
	PLAY(play);
	add_stuck_executor(&play);
	VECTOR_ADD(&play.rules, (struct rule){RULE_IGNORE_FRAME, "query"});
	assert_verdict(&play, "");
}

static void a_worker_that_sleeps_and_retries_does_no_work(void **state)
{
	PLAY(play);
	add_stuck_executor(&play);
	wait_for(&play.actors[1], WAIT_SLEEP, 0, NULL)->timed = true;
	play.actors[1].step = (struct sample){.runs = 1, .cpu_ns = 50000};
	assert_verdict(&play, "stall/none a b");
}

static void a_worker_may_await_a_thread_that_computes(void **state)
{
	PLAY(play);
	add_stuck_executor(&play);
	wait_for(&play.actors[1], WAIT_PARK, 0, NULL);
	burn_cpu(add_actor(&play, "helper", "sum"));
	assert_verdict(&play, "");
}

static void a_server_behind_a_connection_pool_is_one_finding(void **state)
{
	PLAY(play);
	add_stuck_executor(&play)->servers = tids(&play, 1, 5);
	struct pool *connections = add_pool(&play, POOL_RESOURCES, "orders", tids(&play, 1, 2));
	add_pool_waiter(&play, "c", connections);
	add_pool_waiter(&play, "d", connections);
	add_reader(&play, "e");
	assert_verdict(&play, "stall/none a b < c d e");
	assert_cause(&play, CAUSE_RESOURCE_EXHAUSTED, "as a result Pool \"http\"");
}

static void with_no_holder_in_sight_the_waiters_stand_in(void **state)
{
	PLAY(play);
	add_pool(&play, POOL_EXECUTOR, "http", tids(&play, 1, 2));
	struct pool *connections = add_pool(&play, POOL_RESOURCES, "orders", tids(&play, 0, 0));
	add_pool_waiter(&play, "a", connections)->step = (struct sample){.runs = 9, .io_bytes = 80};
	add_pool_waiter(&play, "b", connections);
	assert_verdict(&play, "stall/none a b");
	assert_cause(&play, CAUSE_RESOURCE_EXHAUSTED, "may have leaked");
}

static void a_pool_behind_a_lock_is_that_locks_stall(void **state)
{
	PLAY(play);
	struct actor *owner = add_reader(&play, "owner");
	add_waiter(&play, "a", WAIT_MONITOR, 0xa000, owner);
	add_waiter(&play, "b", WAIT_MONITOR, 0xa000, owner);
	add_pool(&play, POOL_EXECUTOR, "http", tids(&play, 1, 3));
	assert_verdict(&play, "stall/none owner < a b");
	assert_cause(&play, CAUSE_NONE, "as a result Pool \"http\"");
}

static void a_lock_behind_a_queue_is_followed_to_the_consumer(void **state)
{
	PLAY(play);
	add_reader(&play, "consumer");
	struct actor *producer =
		add_pool_waiter(&play, "producer", add_pool(&play, POOL_QUEUE, "log", tids(&play, 1, 1)));
	add_waiter(&play, "next", WAIT_MONITOR, 0xa000, producer);
	assert_verdict(&play, "stall/none consumer < producer next");
	assert_cause(&play, CAUSE_QUEUE_FULL, "\"log\"");
	assert_true(play.report->findings.items[0].has_plain_stall);
}

static void the_executor_nearer_the_root_has_the_finding(void **state)
{
	PLAY(play);
	add_pool(&play, POOL_EXECUTOR, "front", tids(&play, 3, 3));
	add_pool_waiter(&play, "c", add_stuck_executor(&play));
	assert_verdict(&play, "stall/none a b < c");
	assert_cause(&play, CAUSE_POOL_SATURATED, "as a result Pool \"front\"");
}

static void workers_that_await_their_own_queue_are_a_deadlock(void **state)
{
	PLAY(play);
	struct pool *pool = add_pool(&play, POOL_EXECUTOR, "boot", tids(&play, 1, 2));
	add_pool_waiter(&play, "a", pool);
	add_pool_waiter(&play, "b", pool);
	assert_verdict(&play, "deadlock a b");
	assert_cause(&play, CAUSE_POOL_STARVED, "only they could run");
}

static void and_a_stall_if_one_has_a_way_out(void **state)
{
	PLAY(play);
	struct pool *pool = add_pool(&play, POOL_EXECUTOR, "boot", tids(&play, 1, 2));
	add_pool_waiter(&play, "a", pool)->now.wait.has_way_out = true;
	add_pool_waiter(&play, "b", pool);
	assert_verdict(&play, "stall/none a b");
	assert_cause(&play, CAUSE_POOL_STARVED, "may yet end");
}

/* The findings of a watcher that saw the pool with that mark a threshold ago. */
static size_t watch_leak(uint64_t earlier_mark)
{
	PLAY(play);
	_cleanup_(standstills_done) struct standstills standstills = {0};
	struct pool *pool = add_pool(&play, POOL_RESOURCES, "orders", tids(&play, 0, 0));
	set_age(add_pool_waiter(&play, "a", pool), 2 * THRESHOLD, 2 * THRESHOLD);
	map_put(&standstills.earlier, pool->key, &(struct standstill){pool->key, earlier_mark, THRESHOLD});
	play.analysis.standstills = &standstills;
	play.analysis.threshold_us = THRESHOLD;
	return run_window(&play);
}

static void a_watcher_goes_by_the_pool_and_not_by_one_waiter(void **state)
{
	assert_int_equal(watch_leak(1), 1);
	assert_int_equal(watch_leak(2), 0);
}

static size_t watch_executor(uint64_t second_asleep_us)
{
	PLAY(play);
	add_stuck_executor(&play);
	set_age(&play.actors[0], THRESHOLD, THRESHOLD);
	set_age(&play.actors[1], THRESHOLD, second_asleep_us);
	play.analysis.threshold_us = THRESHOLD;
	return run_window(&play);
}

static void or_by_all_of_its_workers_having_slept(void **state)
{
	assert_int_equal(watch_executor(THRESHOLD), 1);
	assert_int_equal(watch_executor(THRESHOLD / 2), 0);
}

static void an_unknown_holder_may_be_the_thread_that_computes(void **state)
{
	PLAY(play);
	add_pool_waiter(&play, "a", add_pool(&play, POOL_RESOURCES, "orders", tids(&play, 0, 0)));
	burn_cpu(add_actor(&play, "batch", "sum"));
	assert_verdict(&play, "");
}

static void a_lock_before_a_moving_queue_is_back_pressure(void **state)
{
	PLAY(play);
	struct pool *ring = add_pool(&play, POOL_QUEUE, "log", tids(&play, 0, 0));
	add_waiter(&play, "next", WAIT_MONITOR, 0xa000, add_pool_waiter(&play, "producer", ring));
	take_look(&play);
	ring->mark++;
	assert_verdict(&play, "");
}

static void every_pinned_carrier_is_at_fault(void **state)
{
	PLAY(play);
	struct actor *first = add_waiter(&play, "a", WAIT_PARK, 0, NULL);
	first->thread.virtual_thread = "request";
	add_waiter(&play, "b", WAIT_MONITOR, 0xa000, first);
	add_pool(&play, POOL_CARRIERS, "scheduler", tids(&play, 1, 2));
	assert_verdict(&play, "stall/none a b");
	assert_cause(&play, CAUSE_CARRIERS_PINNED, "2 pinned carriers");
}

static void a_write_that_its_peer_reads_is_work(void **state)
{
	PLAY(play);
	add_stuck_executor(&play);
	play.actors[0].now.wait.has_silence = true;
	play.actors[0].now.wait.silence_us = 100 * MSEC;
	assert_verdict(&play, "");
}

static void a_holder_that_wakes_uses_its_connection(void **state)
{
	PLAY(play);
	struct actor *holder = add_waiter(&play, "batch", WAIT_SLEEP, 0, NULL);
	holder->now.wait.timed = true;
	holder->step.runs = 1;
	add_pool_waiter(&play, "a", add_pool(&play, POOL_RESOURCES, "orders", tids(&play, 1, 1)));
	assert_verdict(&play, "");
}

static void a_queue_whose_consumer_is_idle_is_a_stock(void **state)
{
	PLAY(play);
	struct actor *consumer = add_reader(&play, "server");
	consumer->thread.frames.count = 0;
	add_caller(&play, consumer, NULL, "java.net.ServerSocket.accept");
	add_pool_waiter(&play, "ids", add_pool(&play, POOL_QUEUE, "stock", tids(&play, 1, 1)));
	assert_verdict(&play, "");
}

static void executors_that_wait_for_one_peer_are_one_finding(void **state)
{
	PLAY(play);
	add_stuck_executor(&play);
	add_reader(&play, "c");
	add_pool(&play, POOL_EXECUTOR, "jobs", tids(&play, 3, 3));
	assert_verdict(&play, "stall/none a b c");
	assert_cause(&play, CAUSE_POOL_SATURATED, "likewise Pool \"jobs\"");
}

static void a_cycle_through_a_lock_names_the_lock(void **state)
{
	PLAY(play);
	struct actor *holder = add_actor(&play, "a", "save");
	struct actor *other =
		add_pool_waiter(&play, "b", add_pool(&play, POOL_RESOURCES, "orders", tids(&play, 1, 1)));
	wait_for(holder, WAIT_MONITOR, 0xa000, other)->object = "Cart";
	assert_verdict(&play, "stall/none a b");
	assert_cause(&play, CAUSE_RESOURCE_EXHAUSTED, "\"a\" waits in save for monitor Cart");
}

static void a_reported_pool_has_not_recovered_until_it_moves(void **state)
{
	PLAY(play);
	_cleanup_(standstills_done) struct standstills standstills = {0};
	struct pool *pool = add_stuck_executor(&play);
	burn_cpu(&play.actors[1]);
	map_put(&standstills.earlier, pool->key,
	        &(struct standstill){pool->key, pool->mark, THRESHOLD, .reported = true});
	play.analysis.standstills = &standstills;
	play.analysis.threshold_us = THRESHOLD;
	assert_verdict(&play, "stall/working a b");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_still_executor_is_saturated),
		cmocka_unit_test(not_if_nothing_is_queued),
		cmocka_unit_test(nor_if_it_has_completed_a_task),
		cmocka_unit_test(nor_if_one_worker_computes),
		cmocka_unit_test(nor_if_one_gets_replies),
		cmocka_unit_test(nor_if_a_rule_ignores_its_workers),
		cmocka_unit_test(a_worker_that_sleeps_and_retries_does_no_work),
		cmocka_unit_test(a_worker_may_await_a_thread_that_computes),
		cmocka_unit_test(a_server_behind_a_connection_pool_is_one_finding),
		cmocka_unit_test(with_no_holder_in_sight_the_waiters_stand_in),
		cmocka_unit_test(a_pool_behind_a_lock_is_that_locks_stall),
		cmocka_unit_test(a_lock_behind_a_queue_is_followed_to_the_consumer),
		cmocka_unit_test(the_executor_nearer_the_root_has_the_finding),
		cmocka_unit_test(workers_that_await_their_own_queue_are_a_deadlock),
		cmocka_unit_test(and_a_stall_if_one_has_a_way_out),
		cmocka_unit_test(a_watcher_goes_by_the_pool_and_not_by_one_waiter),
		cmocka_unit_test(or_by_all_of_its_workers_having_slept),
		cmocka_unit_test(an_unknown_holder_may_be_the_thread_that_computes),
		cmocka_unit_test(a_lock_before_a_moving_queue_is_back_pressure),
		cmocka_unit_test(every_pinned_carrier_is_at_fault),
		cmocka_unit_test(a_write_that_its_peer_reads_is_work),
		cmocka_unit_test(a_holder_that_wakes_uses_its_connection),
		cmocka_unit_test(a_queue_whose_consumer_is_idle_is_a_stock),
		cmocka_unit_test(executors_that_wait_for_one_peer_are_one_finding),
		cmocka_unit_test(a_cycle_through_a_lock_names_the_lock),
		cmocka_unit_test(a_reported_pool_has_not_recovered_until_it_moves),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
