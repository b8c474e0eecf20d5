#include "proc/far-ends.h"

#include <fcntl.h>

#include "base/hash.h"
#include "base/log.h"

/* Each descriptor takes a few microseconds, and to open a process takes as long as a few descriptors. */
#define DESCRIPTORS_MAX 20000
#define DESCRIPTORS_OF_ONE_MAX 4096
#define PROCESS_COST 4

static uint64_t end_key(const struct channel *channel, bool writes)
{
	return hash_number(hash_byte(hash_byte(HASH_START, channel->kind), writes), channel->id);
}

const pid_t *far_ends_ask(struct far_ends *ends, const struct channel *end)
{
	pid_t *holder;
	ends->missing += !MAP_RECALL(&ends->holders, end_key(end, end->writes), holder);
	ends->any_fifo |= end->kind == CHANNEL_FIFO;
	return holder;
}

static void note_holder(struct far_ends *ends, uint64_t key, pid_t pid)
{
	pid_t *holder = map_get(&ends->holders, key);
	if (holder && !*holder) {
		*holder = pid;
		ends->missing--;
	}
}

/* Returns the cost. */
static size_t search_process(struct far_ends *ends, pid_t pid, size_t limit)
{
	_cleanup_(closep) int proc_fd = proc_open(pid);
	_cleanup_(vector_done) struct channel_vector channels = {0};
	size_t count = channels_list(proc_fd, pid, limit, ends->any_fifo, &channels);
	FOREACH (channel, channels) {
		if (channel->writes)
			note_holder(ends, end_key(channel, true), pid);
		if (channel->reads || channel->kind == CHANNEL_SOCKET)
			note_holder(ends, end_key(channel, false), pid);
	}
	return PROCESS_COST + count;
}

static int nearest_first(const void *a, const void *b, void *centre)
{
	return COMPARE(abs(*(const pid_t *)a - *(pid_t *)centre), abs(*(const pid_t *)b - *(pid_t *)centre));
}

void far_ends_find(struct far_ends *ends, pid_t first)
{
	if (ends->missing)
		search_process(ends, first, DESCRIPTORS_MAX);
	_cleanup_(vector_done) struct pid_vector pids = {0};
	if (!ends->missing || proc_list_ids(AT_FDCWD, "/proc", &pids) < 0 || !pids.count)
		return;

	/* Processes that work together tend to be started together. */
	qsort_r(pids.items, pids.count, sizeof(pid_t), nearest_first, &first);
	size_t cost = 0;
	FOREACH (pid, pids)
		if (*pid != first && *pid != getpid() && ends->missing && cost < DESCRIPTORS_MAX)
			cost += search_process(ends, *pid, DESCRIPTORS_OF_ONE_MAX);
	if (ends->missing)
		log_debug("no process was found for %zu pipes or sockets%s", ends->missing,
		          cost < DESCRIPTORS_MAX ? "" : ": there are too many descriptors to search");
}

void far_ends_done(struct far_ends *ends)
{
	map_done(&ends->holders);
}
