#include "inspect/backlog.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "base/timespan.h"
#include "peers/holders.h"

#define DESCRIPTORS_MAX 100000
#define THREADS_SEARCHED_MAX 2000

struct backlog {
	struct channel_vector listeners; /* the JVM's own, on which connections waited */
	struct socket_table before;
	uint64_t start_us;
};

static void backlog_free(struct backlog *backlog)
{
	free(backlog->listeners.items);
	socket_table_done(&backlog->before);
	free(backlog);
}
DEFINE_CLEANUP(struct backlog *, backlog_free)

static bool has_queue(const struct socket_row *row)
{
	return row && row->listens && row->unread;
}

static bool any_has_queue(const struct socket_table *table)
{
	FOREACH (row, table->rows)
		if (has_queue(*row))
			return true;
	return false;
}

static void find_own_queues(const struct target *target, struct channel_vector *listeners)
{
	_cleanup_(socket_table_done) struct socket_table table = {0};
	_cleanup_(vector_done) struct channel_vector channels = {0};
	socket_table_read(&table, target->proc_fd, target->live_tid, SOCKETS_TCP_LISTENERS);
	if (any_has_queue(&table))
		channels_list(target->proc_fd, target->live_tid, DESCRIPTORS_MAX, false, &channels);

	_cleanup_(map_done) struct map seen = {0};
	FOREACH (channel, channels) {
		if (channel->kind != CHANNEL_SOCKET || !has_queue(socket_table_find(&table, channel->id)) ||
		    map_get(&seen, channel->id))
			continue;
		map_put(&seen, channel->id, channel);
		VECTOR_ADD(listeners, *channel);
	}
}

static bool read_connections(const struct target *target, struct socket_table *table)
{
	bool whole = socket_table_read(table, target->proc_fd, target->live_tid, SOCKETS_TCP);
	if (!whole)
		log_debug("no backlog can be told, since there are too many sockets");
	return whole;
}

struct backlog *backlog_begin(struct looker *looker)
{
	const struct target *target = &looker->live->target;
	_cleanup_(backlog_freep) struct backlog *backlog = xcalloc(1, sizeof(*backlog));
	backlog->start_us = monotonic_us();
	find_own_queues(target, &backlog->listeners);
	return backlog->listeners.count && read_connections(target, &backlog->before) ? TAKE_PTR(backlog)
	                                                                              : NULL;
}

/* Threads that may be those to accept on it. Servers name theirs, and a simple one has the socket at hand. */
static struct tid_list find_acceptors(struct looker *looker, const struct channel *listener)
{
	_cleanup_(wait_context_done) struct wait_context context;
	wait_context_init(&context, &looker->inspection.snapshot, monotonic_us());
	_cleanup_(vector_done) struct pid_vector named = {0}, holders = {0};
	size_t searched = 0;
	FOREACH_INSPECTED (each, &looker->inspection) {
		const struct snapshot_thread *thread = &each->thread;
		const struct wait *wait = thread->model.wait;
		/* One that is in accept() listens to another socket, and one that joins has left it to
		 * others. */
		if (!each->observed.activity.samples || thread->unmounted ||
		    (wait && (contains(wait->object, "listening on") || wait->kind == WAIT_JOIN)))
			continue;
		if (contains_any(thread->model.name, STRINGS("accept", "Accept")))
			VECTOR_ADD(&named, thread->model.tid);
		if (searched++ < THREADS_SEARCHED_MAX &&
		    thread_holds_descriptor(&context, thread, listener->fd))
			VECTOR_ADD(&holders, thread->model.tid);
	}

	struct tid_list tids = {0};
	struct arena *arena = &looker->inspection.snapshot.report->arena;
	if (named.count)
		ARENA_KEEP(arena, tids, named);
	else if (holders.count == 1)
		ARENA_KEEP(arena, tids, holders);
	return tids;
}

static void add_note(struct looker *looker, const struct backlog *backlog, const struct channel *listener,
                     const struct socket_row *row)
{
	struct report *report = looker->inspection.snapshot.report;
	const char *summary =
		arena_printf(&report->arena, "%" PRIu64 " %s on %s, and none was accepted in %s", row->unread,
	                     row->unread == 1 ? "connection waits" : "connections wait",
	                     endpoint_text(&row->local, &report->arena),
	                     timespan_format(monotonic_us() - backlog->start_us).text);
	struct note note = {CAUSE_BACKLOG, summary, find_acceptors(looker, listener)};
	VECTOR_ADD(&report->notes, note);
}

static void add_notes(struct looker *looker, const struct backlog *backlog)
{
	_cleanup_(socket_table_done) struct socket_table after = {0};
	if (looker->ended || !read_connections(&looker->live->target, &after))
		return;
	FOREACH (listener, backlog->listeners)
		if (socket_accepted_none(&backlog->before, &after, listener->id))
			add_note(looker, backlog, listener, socket_table_find(&after, listener->id));
}

void backlog_end(struct looker *looker, struct backlog *backlog)
{
	if (backlog)
		add_notes(looker, backlog);
	backlog_freep(&backlog);
}
