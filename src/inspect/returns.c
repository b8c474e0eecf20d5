#include "inspect/returns.h"

#include "base/timespan.h"

/* Polling sees a return only while both threads are on a CPU, which is so if jhang has one to itself. */
#define POLLING_CPU_PERCENT_MIN 70

static bool polling_was_close(const struct returns *returns)
{
	return returns->polled_us &&
	       100 * returns->polled_cpu_us >= POLLING_CPU_PERCENT_MIN * returns->polled_us;
}

static void begin(struct returns *returns, struct return_watch *watch, const struct snapshot_thread *thread)
{
	*watch = (struct return_watch){thread->call_return, .cpu_ns = thread->schedstat.cpu_ns};
	VECTOR_ADD(&returns->watches, watch);
	if (returns->may_use_perf)
		tripwire_set(&watch->tripwire, thread->model.tid, watch->point.pc);
}

void returns_follow(struct returns *returns, struct return_watch *watch, struct snapshot_thread *thread)
{
	if (!thread->waits || thread->wait.kind != WAIT_GPU || !thread->call_return.pc)
		return;
	if (!watch->point.pc)
		begin(returns, watch, thread);
	watch->has_returned |= watch->point.pc != thread->call_return.pc ||
	                       (watch->tripwire.is_set && tripwire_was_hit(&watch->tripwire));
	watch->is_in_doubt = !watch->tripwire.is_set && thread->schedstat.cpu_ns != watch->cpu_ns &&
	                     !polling_was_close(returns);
	thread->lock_epoch = 1 + watch->has_returned;
	thread->wait.may_have_returned = watch->is_in_doubt;
}

/* The caller's next call puts another return address where this one's is. Returns false if nothing is left
 * to poll. */
static bool poll_once(struct returns *returns, struct memory *memory)
{
	bool any = false;
	FOREACH (each, returns->watches) {
		struct return_watch *watch = *each;
		if (watch->tripwire.is_set || watch->has_returned)
			continue;
		watch->has_returned =
			memory_u64(memory, watch->point.sp - sizeof(uint64_t)) != watch->point.pc;
		any = true;
	}
	return any;
}

void returns_wait_until(struct returns *returns, struct memory *memory, uint64_t until_us)
{
	uint64_t start = monotonic_us(), start_cpu = own_cpu_us(), now = start;
	while (returns->may_poll && now < until_us && poll_once(returns, memory))
		now = monotonic_us();
	if (now != start) {
		returns->polled_us += now - start;
		returns->polled_cpu_us += own_cpu_us() - start_cpu;
	}
	sleep_us(until_us - MIN(now, until_us));
}

size_t returns_count_doubts(const struct returns *returns)
{
	size_t count = 0;
	FOREACH (watch, returns->watches)
		count += (*watch)->is_in_doubt && !(*watch)->has_returned;
	return count;
}

void returns_done(struct returns *returns)
{
	FOREACH (watch, returns->watches)
		tripwire_clear(&(*watch)->tripwire);
	free(returns->watches.items);
}
