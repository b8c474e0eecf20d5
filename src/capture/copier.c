#include "capture/copier.h"

#include <fcntl.h>

#include "base/errand.h"
#include "base/timespan.h"

/* Threads that were started together have their objects on the same pages, which a batch reads once. */
#define BATCH_SIZE COPIES_AT_ONCE
#define BATCHES_AHEAD 16
/* Each copy holds a descriptor until it has been used. Each library whose symbols are read takes some too. */
#define DESCRIPTORS_FOR_THE_REST 384
#define DESCRIPTORS_WANTED (BATCH_SIZE * BATCHES_AHEAD + DESCRIPTORS_FOR_THE_REST)
/* A collection may move objects between the reads of two pages, so those that a batch shares stay this fresh.
 */
#define RECENT_US 500
/* glibc keeps its record of a thread and its TLS in the top page of the stack. Any frame that lies there is
 * read at the walk. */
#define STACK_TOP_SIZE MEMORY_PAGE
/* With fewer threads, the second one would not earn its start. */
#define ORDERS_TO_WORK_AHEAD 128

struct batch {
	bool is_ready;
	size_t count;
	struct copy_result results[BATCH_SIZE];
	uint8_t *room; /* filled from its start, so that only what shallow stacks need is ever resident */
};

struct copier {
	struct live *live;
	const struct copy_order *orders;
	size_t count, next_order, batch_size;
	uint64_t recent_since_us;
	struct errand helper;

	pthread_mutex_t lock; /* guards what follows, but for the results and the room of a claimed batch */
	pthread_cond_t changed;
	size_t batches_wanted, batches_claimed, batches_released;
	struct batch ring[BATCHES_AHEAD];
};

static void copy_batch(struct copier *copier, size_t number, struct batch *batch)
{
	size_t first = number * copier->batch_size, count = MIN(copier->count - first, copier->batch_size);
	/* Unlike calloc, this never touches the pages. */
	batch->room = batch->room ?: xreallocarray(NULL, count, COPY_ROOM);
	batch->count = count;
	struct wanted_memory blocked[BATCH_SIZE];
	size_t blocked_count = 0;
	for (size_t i = 0; i < count; i++) {
		const struct copy_order *order = &copier->orders[first + i];
		struct copy_result *result = &batch->results[i];
		result->tid = order->tid;
		result->schedstat_fd = task_open_listed(copier->live->tasks_fd, order->tid, "schedstat");
		result->status =
			live_copy_call(copier->live, order->tid, result->schedstat_fd, &result->copy);
		result->time_us = monotonic_us();
		struct copy_hints hints = order->hints;
		hints.stack_end -= MIN(hints.stack_end, STACK_TOP_SIZE);
		if (result->status >= 0)
			blocked[blocked_count++] = (struct wanted_memory){&result->copy, hints};
	}
	if (live_copy_memory(copier->live, blocked, blocked_count, batch->room))
		return;
	/* The process may have ended, and a walk would then take these stacks for damaged. */
	for (size_t i = 0; i < count; i++)
		batch->results[i].status = batch->results[i].status ?: -EAGAIN;
}

static void close_files(struct batch *batch)
{
	for (; batch->count; batch->count--)
		closep(&batch->results[batch->count - 1].schedstat_fd);
}

/* Copies one more batch if there is a place for it, or else waits for a change. The caller holds the lock. */
static void work_or_wait(struct copier *copier)
{
	if (copier->batches_claimed >=
	    MIN(copier->batches_wanted, copier->batches_released + BATCHES_AHEAD)) {
		pthread_cond_wait(&copier->changed, &copier->lock);
		return;
	}
	size_t number = copier->batches_claimed++;
	struct batch *batch = &copier->ring[number % BATCHES_AHEAD];
	pthread_mutex_unlock(&copier->lock);
	copy_batch(copier, number, batch);
	pthread_mutex_lock(&copier->lock);
	batch->is_ready = true;
	pthread_cond_signal(&copier->changed);
}

static void *help(void *argument)
{
	struct copier *copier = argument;
	pthread_mutex_lock(&copier->lock);
	while (copier->batches_claimed < copier->batches_wanted)
		work_or_wait(copier);
	pthread_mutex_unlock(&copier->lock);
	return NULL;
}

/* This also grows the table of descriptors, which takes the kernel milliseconds once two threads share it. */
static bool has_spare_descriptors(const struct live *live)
{
	_cleanup_(closep) int fd = fcntl(live->target.proc_fd, F_DUPFD_CLOEXEC, DESCRIPTORS_WANTED);
	return fd >= 0;
}

struct copier *copier_new(struct live *live, const struct copy_order *orders, size_t count)
{
	struct copier *copier = xcalloc(1, sizeof(*copier));
	copier->live = live;
	copier->orders = orders;
	copier->count = count;
	bool works_ahead = count >= ORDERS_TO_WORK_AHEAD && has_spare_descriptors(live);
	copier->batch_size = works_ahead ? BATCH_SIZE : 1;
	copier->batches_wanted = howmany(count, copier->batch_size);
	pthread_mutex_init(&copier->lock, NULL);
	pthread_cond_init(&copier->changed, NULL);
	if (works_ahead)
		copier->helper = errand_start(help, copier);
	return copier;
}

void copier_free(struct copier *copier)
{
	pthread_mutex_lock(&copier->lock);
	copier->batches_wanted = 0;
	pthread_cond_signal(&copier->changed);
	pthread_mutex_unlock(&copier->lock);
	errand_finish(&copier->helper);

	for (size_t i = 0; i < BATCHES_AHEAD; i++) {
		close_files(&copier->ring[i]);
		free(copier->ring[i].room);
	}
	pthread_cond_destroy(&copier->changed);
	pthread_mutex_destroy(&copier->lock);
	free(copier);
}

/* Gives up the batch before, and copies batches itself for as long as that one is not ready. */
static void move_to_batch(struct copier *copier, size_t number)
{
	struct batch *used = number ? &copier->ring[(number - 1) % BATCHES_AHEAD] : NULL;
	if (used)
		close_files(used);
	pthread_mutex_lock(&copier->lock);
	if (used)
		used->is_ready = false;
	copier->batches_released = number;
	pthread_cond_signal(&copier->changed);
	while (!copier->ring[number % BATCHES_AHEAD].is_ready)
		work_or_wait(copier);
	pthread_mutex_unlock(&copier->lock);
}

struct copy_result *copier_next(struct copier *copier)
{
	size_t order = copier->next_order++, number = order / copier->batch_size,
	       index = order % copier->batch_size;
	if (index == 0)
		move_to_batch(copier, number);
	uint64_t now = monotonic_us();
	if (index == 0 || now - copier->recent_since_us > RECENT_US) {
		memory_cache_forget(&copier->live->target.recent);
		copier->recent_since_us = now;
	}
	return &copier->ring[number % BATCHES_AHEAD].results[index];
}

bool copier_is_outdated(const struct copier *copier, const struct copy_result *result)
{
	struct task_schedstat now;
	return task_reread_schedstat(copier->live->target.proc_fd, result->tid, result->schedstat_fd, &now) <
	               0 ||
	       task_ran_between(&result->copy.schedstat, &now);
}
