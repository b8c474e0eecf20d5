#include "inspect/exits.h"

#include "base/timespan.h"

/* Polling sees a return only while both threads are on a CPU, which is so if jhang has one to itself. */
#define POLLING_CPU_PERCENT_MIN 70
/* Each takes a descriptor, and samples need some too. */
#define WATCHES_MAX 256

static bool polling_was_close(const struct exit_watches *watches)
{
	return watches->polled_us &&
	       100 * watches->polled_cpu_us >= POLLING_CPU_PERCENT_MIN * watches->polled_us;
}

static void begin(const struct exit_watches *watches, struct exit_watch *watch,
                  const struct snapshot_thread *thread)
{
	tripwire_clear(&watch->tripwire);
	*watch = (struct exit_watch){thread->wait_exit, .cpu_ns = thread->schedstat.cpu_ns,
	                             .last = watch->last, .exits = watch->exits,
	                             .is_for_gpu = wait_has(&thread->wait, TRAIT_AWAITS_DEVICE)};
	if (watches->may_use_perf && watches->all.count <= WATCHES_MAX)
		tripwire_set(&watch->tripwire, thread->model.tid, watch->point.pc);
}

static bool has_left(const struct exit_watch *watch, const struct snapshot_thread *thread)
{
	/* A loop that spins may have several exits, of which each look finds one. */
	return watch->was_seen_away || (watch->is_for_gpu && watch->point.pc != thread->wait_exit.pc) ||
	       (watch->tripwire.is_set && tripwire_was_hit(&watch->tripwire));
}

/* A thread that yields gets little of a busy CPU, so a look may get no sample of it. */
static void restore_if_still_inside(const struct exit_watch *watch, struct snapshot_thread *thread)
{
	if (thread->waits || register_known(&thread->registers, CPU_PC) || !watch->tripwire.is_set ||
	    tripwire_was_hit(&watch->tripwire))
		return;
	thread->waits = true;
	thread->wait = watch->last->wait;
	thread->lock_identity = watch->last->lock_identity;
	thread->lock_epoch = watch->last->lock_epoch;
	thread->unowned = watch->last->unowned;
	thread->wait_exit = watch->point;
	thread->wait.call_frames = 0;
}

void exits_follow(struct exit_watches *watches, struct exit_watch *watch, struct snapshot_thread *thread)
{
	restore_if_still_inside(watch, thread);
	if (!thread->waits || !thread->wait_exit.pc)
		return;
	if (!watch->point.pc) {
		VECTOR_ADD(&watches->all, watch);
		watch->last = xcalloc(1, sizeof(*watch->last));
		begin(watches, watch, thread);
	} else if (has_left(watch, thread)) {
		watch->exits++;
		begin(watches, watch, thread);
	}
	watch->is_in_doubt = watch->is_for_gpu && !watch->tripwire.is_set &&
	                     thread->schedstat.cpu_ns != watch->cpu_ns && !polling_was_close(watches);
	thread->wait.may_have_returned = watch->is_in_doubt;
	*watch->last = (struct decoded_wait){thread->wait, thread->lock_identity, thread->lock_epoch,
	                                     thread->unowned};
}

/* The caller's next call puts another return address where this one's is. Returns false if nothing is left
 * to poll. */
static bool poll_once(struct exit_watches *watches, struct memory *memory)
{
	bool any = false;
	FOREACH (each, watches->all) {
		struct exit_watch *watch = *each;
		if (!watch->is_for_gpu || watch->tripwire.is_set || watch->was_seen_away || watch->exits)
			continue;
		watch->was_seen_away =
			memory_u64(memory, watch->point.sp - sizeof(uint64_t)) != watch->point.pc;
		any = true;
	}
	return any;
}

void exits_wait_until(struct exit_watches *watches, struct memory *memory, uint64_t until_us)
{
	uint64_t start = monotonic_us(), start_cpu = own_cpu_us(), now = start;
	while (watches->may_poll && now < until_us && poll_once(watches, memory))
		now = monotonic_us();
	if (now != start) {
		watches->polled_us += now - start;
		watches->polled_cpu_us += own_cpu_us() - start_cpu;
	}
	sleep_us(until_us - MIN(now, until_us));
}

size_t exits_count_doubts(const struct exit_watches *watches)
{
	size_t count = 0;
	FOREACH (watch, watches->all)
		count += (*watch)->is_in_doubt && !(*watch)->exits && !(*watch)->was_seen_away;
	return count;
}

void exits_done(struct exit_watches *watches)
{
	FOREACH (watch, watches->all) {
		tripwire_clear(&(*watch)->tripwire);
		free((*watch)->last);
	}
	free(watches->all.items);
}
