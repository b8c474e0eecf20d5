#include "peers/details.h"

#include <inttypes.h>
#include <netinet/tcp.h>

#include "base/text.h"
#include "base/timespan.h"
#include "peers/awaited.h"

/* Virtual threads may wait for a hundred thousand sockets. */
#define PEERS_MAX 10000
/* A shorter gap in the data is not worth a word. */
#define SILENCE_MIN_US (500 * MSEC)

struct peer {
	const struct peer_question *question;
	struct channel channel;
	const struct socket_row *near, *far; /* `far` is TCP's other end, if that is in the same table */
	const pid_t *holder;                 /* of the other end, or NULL */
};

/* The socket through which a local process has the connection, or will have once it accepts; or NULL. */
static const struct socket_row *held_far_end(const struct socket_table *sockets, const struct peer *peer)
{
	const struct socket_row *near = peer->near, *far = peer->far;
	if (far && far->inode)
		return far;
	/* The kernel connects to one of its own addresses from that same address. */
	bool is_coming = far ? socket_row_awaits_accept(far) || far->state == TCP_SYN_RECV
	                     : near->state == TCP_SYN_SENT &&
	                                 IN6_ARE_ADDR_EQUAL(&near->local.address, &near->remote.address);
	return is_coming ? socket_table_listener(sockets, &near->remote) : NULL;
}

static bool find_peer(struct wait_context *context, struct far_ends *ends, struct peer *peer)
{
	const struct target *target = context->snapshot->target;
	if (!kernel_channel(target, awaited_descriptor(context, peer->question->thread), &peer->channel))
		return false;
	if (peer->channel.kind != CHANNEL_SOCKET) {
		struct channel opposite = {peer->channel.kind, .id = peer->channel.id,
		                           .writes = !peer->channel.writes};
		/* One that has both ends may be waiting for either. */
		if (peer->channel.reads != peer->channel.writes)
			peer->holder = far_ends_ask(ends, &opposite);
		return true;
	}

	const struct socket_row *near = peer->near =
		kernel_socket(target, &context->kernel, peer->channel.id);
	if (!near || near->protocol != SOCKET_TCP)
		return near && near->protocol == SOCKET_UNIX && !near->listens;
	if (!near->remote.port)
		return false;
	const struct socket_table *sockets = kernel_sockets(target, &context->kernel);
	peer->far = socket_table_find_tcp(sockets, &near->remote, &near->local);
	const struct socket_row *held = held_far_end(sockets, peer);
	if (held)
		peer->holder = far_ends_ask(ends, &(struct channel){CHANNEL_SOCKET, .id = held->inode});
	return true;
}

/* NULL if it is unknown. */
static const char *name_process(struct wait_context *context, pid_t pid)
{
	struct arena *arena = &context->snapshot->report->arena;
	if (!pid || pid == context->snapshot->target->pid)
		return pid ? "to this JVM" : NULL;
	const char **phrase;
	if (RECALL(context, "peers", pid, phrase))
		return *phrase;
	const char *name = kernel_process_name(pid, arena);
	if (name)
		*phrase = arena_printf(arena, "to %s (%d)%s", name, pid,
		                       kernel_process_is_stopped(pid) ? ", which is stopped" : "");
	return *phrase;
}

static const char *bytes(struct arena *arena, uint64_t count, const char *state)
{
	return arena_printf(arena, "%" PRIu64 " byte%s %s", count, count == 1 ? "" : "s", state);
}

static const char *tcp_queues(struct wait_context *context, const struct peer *peer,
                              const struct connection *connection)
{
	struct arena *arena = &context->arena;
	const struct socket_row *near = peer->near, *far = peer->far;
	if (near->state == TCP_SYN_SENT)
		return "no answer to the request to connect";
	if (far && (socket_row_awaits_accept(far) || far->state == TCP_SYN_RECV))
		return "not accepted";
	if ((far && far->unread) || near->window_closed)
		return bytes(arena, near->unacknowledged + (far ? far->unread : 0), "not read");
	if (near->retransmits)
		return bytes(arena, near->unacknowledged, "not acknowledged");

	/* A server that spoke last has answered, and waits for the next request. */
	const struct socket_table *sockets = kernel_sockets(context->snapshot->target, &context->kernel);
	bool spoke_last = connection && connection->sent_ago_us >= SILENCE_MIN_US && connection->spoke_last;
	return spoke_last && !socket_table_listener(sockets, &near->local) ? "no answer" : NULL;
}

static const char *silence(struct arena *arena, const char *bound, uint64_t span_us)
{
	if (span_us < SILENCE_MIN_US)
		return NULL;
	/* Threads that fell silent together should read alike. */
	span_us -= span_us % (span_us < SEC ? SILENCE_MIN_US : SEC);
	return arena_printf(arena, "silent for %s%s", bound, timespan_format(span_us).text);
}

static uint64_t tcp_silence_us(const struct socket_row *socket, const struct connection *connection)
{
	/* The kernel counts data that it sends again as sent. */
	return socket->retransmits ? connection->heard_ago_us
	                           : MIN(connection->sent_ago_us, connection->received_ago_us);
}

static const char *describe(struct wait_context *context, const struct peer *peer)
{
	struct arena *arena = &context->arena;
	const struct socket_row *socket = peer->near;
	struct connection connection = {0};
	bool answered =
		socket && socket->state != TCP_SYN_SENT &&
		kernel_connection(context->snapshot->target, &context->kernel, &peer->channel, &connection);
	const char *process = name_process(context, peer->holder ? *peer->holder : connection.peer);
	const char *silent = silence(arena, "at least ", peer->question->asleep_us), *queues = NULL;

	if (socket && socket->protocol == SOCKET_TCP) {
		silent = answered ? silence(arena, "", tcp_silence_us(socket, &connection)) : silent;
		peer->question->thread->wait.has_silence = answered;
		peer->question->thread->wait.silence_us = tcp_silence_us(socket, &connection);
		queues = tcp_queues(context, peer, answered ? &connection : NULL);
	} else if (connection.peer_is_behind) {
		queues = "data not read";
	} else if (peer->channel.writes && !peer->channel.reads) {
		queues = "the pipe is full";
	}
	return text_join(arena, text_join(arena, process, ", ", silent), ", ", queues);
}

/* A pinned virtual thread parks for I/O, so its wait has no object yet. */
static void name_parked_wait(struct wait_context *context, const struct peer *peer)
{
	struct snapshot *snapshot = context->snapshot;
	struct wait *wait = &peer->question->thread->wait;
	*wait = (struct wait){.kind = WAIT_IO, .timed = wait->timed};
	wait->object = kernel_descriptor_name(snapshot->target, &context->kernel, snapshot->target->live_tid,
	                                      peer->channel.fd, &snapshot->report->arena);
}

void peers_describe(struct wait_context *context, const struct peer_questions *questions)
{
	_cleanup_(far_ends_done) struct far_ends ends = {0};
	_cleanup_(vector_done) VECTOR(struct peer) peers = {0};
	FOREACH (question, *questions) {
		struct peer peer = {question};
		if (peers.count < PEERS_MAX && find_peer(context, &ends, &peer))
			VECTOR_ADD(&peers, peer);
	}
	kernel_find_far_ends(context->snapshot->target, &ends);

	FOREACH (peer, peers) {
		struct wait *wait = &peer->question->thread->wait;
		if (!wait->object)
			name_parked_wait(context, peer);
		wait->detail = arena_strdup(&context->snapshot->report->arena, describe(context, peer));
	}
}
