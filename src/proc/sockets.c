#include "proc/sockets.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <netinet/tcp.h>

#include "base/hash.h"
#include "base/text.h"
#include "proc/task.h"

#define ROWS_MAX 2000000
/* The kernel takes some microseconds to print one. */
#define QUICK_ROWS_MAX 20000

/* The kernel's code for the timer that probes a peer which has no room. */
#define TIMER_ZERO_WINDOW 4
#define UNIX_FLAGS_OF_LISTENER "00010000"

static const struct in6_addr any_ipv4 = {.s6_addr = {[10] = 0xff, [11] = 0xff}};

/* "0100007F:1F90": the address as 32-bit words in the machine's byte order, then the port. */
static bool parse_endpoint(const char *field, struct endpoint *ret)
{
	uint64_t port;
	size_t digits = strcspn(field, ":"), words = digits / 8;
	if ((digits != 8 && digits != 32) || !field[digits] || parse_u64(field + digits + 1, 16, &port) < 0)
		return false;

	*ret = (struct endpoint){any_ipv4, (uint16_t)port};
	for (size_t i = 0; i < words; i++) {
		char word[9] = "";
		uint64_t value;
		if (parse_u64(memcpy(word, field + 8 * i, 8), 16, &value) < 0)
			return false;
		ret->address.s6_addr32[4 - words + i] = value;
	}
	return true;
}

static bool parse_inet_line(char *line, struct socket_row *row)
{
	enum {
		LOCAL = 1,
		REMOTE,
		STATE,
		QUEUES,
		TIMER,
		RETRANSMISSIONS,
		INODE = 9
	};
	char *fields[INODE + 1], *rest;
	for (size_t i = 0; i < ELEMENTS(fields); i++)
		fields[i] = strtok_r(i ? NULL : line, " ", &rest);
	if (parse_u64(fields[INODE], 10, &row->inode) < 0 || !parse_endpoint(fields[LOCAL], &row->local) ||
	    !parse_endpoint(fields[REMOTE], &row->remote))
		return false;

	row->state = strtoul(fields[STATE], NULL, 16);
	row->listens = row->state == TCP_LISTEN;
	row->unacknowledged = strtoull(fields[QUEUES], &rest, 16);
	row->unread = *rest ? strtoull(rest + 1, NULL, 16) : 0;
	row->window_closed = strtoul(fields[TIMER], NULL, 16) == TIMER_ZERO_WINDOW;
	row->retransmits = strtoul(fields[RETRANSMISSIONS], NULL, 16);
	return true;
}

static bool parse_unix_line(char *line, struct socket_row *row)
{
	enum {
		FLAGS = 3,
		INODE = 6,
		PATH
	};
	char *fields[PATH + 1], *rest;
	/* A path is the rest of its line, spaces included. */
	for (size_t i = 0; i < ELEMENTS(fields); i++)
		fields[i] = strtok_r(i ? NULL : line, i == PATH ? "\n" : " \n", &rest);
	row->path = fields[PATH];
	row->listens = streq(fields[FLAGS], UNIX_FLAGS_OF_LISTENER);
	return parse_u64(fields[INODE], 10, &row->inode) >= 0;
}

static uint64_t hash_endpoint(uint64_t hash, const struct endpoint *endpoint)
{
	return hash_number(hash_bytes(hash, &endpoint->address, sizeof(endpoint->address)), endpoint->port);
}

/* A listener has no remote end. */
static uint64_t endpoints_key(const struct endpoint *local, const struct endpoint *remote)
{
	uint64_t key = hash_endpoint(HASH_START, local);
	return remote && remote->port ? hash_endpoint(key, remote) : key;
}

static const struct socket_row *add_line(struct socket_table *table, const char *file, char *line)
{
	struct socket_row parsed = {streq(file, "unix")        ? SOCKET_UNIX
	                            : starts_with(file, "udp") ? SOCKET_UDP
	                                                       : SOCKET_TCP};
	if (!(parsed.protocol == SOCKET_UNIX ? parse_unix_line(line, &parsed)
	                                     : parse_inet_line(line, &parsed)))
		return NULL;
	parsed.path = arena_strdup(&table->arena, parsed.path);

	struct socket_row *row = arena_copy(&table->arena, &parsed, 1, sizeof(parsed));
	VECTOR_ADD(&table->rows, row);
	if (row->inode)
		map_put(&table->by_inode, row->inode, row);
	if (row->protocol == SOCKET_TCP)
		map_put(&table->by_endpoints, endpoints_key(&row->local, &row->remote), row);
	return row;
}

void socket_table_parse(struct socket_table *table, const char *file, char *text)
{
	for (char *line; (line = strsep(&text, "\n"));)
		add_line(table, file, line);
}

static bool read_file(struct socket_table *table, int proc_fd, pid_t tid, const char *path,
                      enum socket_choice choice)
{
	int fd = task_open_file(proc_fd, tid, path);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	if (!file) {
		closep(&fd);
		return true;
	}

	size_t limit = choice == SOCKETS_UNIX || choice == SOCKETS_INTERNET ? ROWS_MAX : QUICK_ROWS_MAX;
	for (char line[512]; table->rows.count < limit && fgets(line, sizeof(line), file);) {
		const struct socket_row *row = add_line(table, path_basename(path), line);
		if (choice == SOCKETS_TCP_LISTENERS && row && !row->listens)
			break;
	}
	fclose(file);
	return table->rows.count < limit;
}

bool socket_table_read(struct socket_table *table, int proc_fd, pid_t tid, enum socket_choice choice)
{
	if (choice == SOCKETS_UNIX)
		return read_file(table, proc_fd, tid, "net/unix", choice);
	static const char *const paths[] = {"net/tcp", "net/tcp6", "net/udp", "net/udp6"};
	bool whole = true;
	for (size_t i = 0; i < ELEMENTS(paths); i++)
		if (choice == SOCKETS_INTERNET || contains(paths[i], "tcp"))
			whole &= read_file(table, proc_fd, tid, paths[i], choice);
	return whole;
}

void socket_table_done(struct socket_table *table)
{
	free(table->rows.items);
	map_done(&table->by_inode);
	map_done(&table->by_endpoints);
	arena_done(&table->arena);
	*table = (struct socket_table){0};
}

const struct socket_row *socket_table_find(const struct socket_table *table, uint64_t inode)
{
	return map_get(&table->by_inode, inode);
}

const struct socket_row *socket_table_find_tcp(const struct socket_table *table, const struct endpoint *local,
                                               const struct endpoint *remote)
{
	return map_get(&table->by_endpoints, endpoints_key(local, remote));
}

const struct socket_row *socket_table_listener(const struct socket_table *table,
                                               const struct endpoint *address)
{
	const struct socket_row *row = socket_table_find_tcp(table, address, NULL);
	if (!row && IN6_IS_ADDR_V4MAPPED(&address->address))
		row = socket_table_find_tcp(table, &(struct endpoint){any_ipv4, address->port}, NULL);
	return row ?: socket_table_find_tcp(table, &(struct endpoint){.port = address->port}, NULL);
}

bool socket_row_awaits_accept(const struct socket_row *row)
{
	return !row->inode && (row->state == TCP_ESTABLISHED || row->state == TCP_CLOSE_WAIT);
}

static bool is_queued_at(const struct socket_table *table, const struct socket_row *row,
                         const struct socket_row *listener)
{
	if (row->protocol != SOCKET_TCP || !socket_row_awaits_accept(row) ||
	    row->local.port != listener->local.port)
		return false;
	/* With SO_REUSEPORT, several listeners have one address. */
	return socket_table_listener(table, &row->local) == socket_table_listener(table, &listener->local);
}

bool socket_accepted_none(const struct socket_table *before, const struct socket_table *after,
                          uint64_t listener_inode)
{
	const struct socket_row *then = socket_table_find(before, listener_inode),
				*now = socket_table_find(after, listener_inode);
	if (!then || !now || !then->unread || now->unread < then->unread)
		return false;
	/* A busy server's queue may be as long as it was, but has others in it. */
	uint64_t still_waiting = 0;
	FOREACH (row, before->rows) {
		if (!is_queued_at(before, *row, then))
			continue;
		const struct socket_row *later =
			socket_table_find_tcp(after, &(*row)->local, &(*row)->remote);
		if (!later || !socket_row_awaits_accept(later))
			return false;
		still_waiting++;
	}
	return still_waiting;
}

const char *endpoint_text(const struct endpoint *endpoint, struct arena *arena)
{
	char host[INET6_ADDRSTRLEN];
	bool v4 = IN6_IS_ADDR_V4MAPPED(&endpoint->address);
	inet_ntop(v4 ? AF_INET : AF_INET6, &endpoint->address.s6_addr32[v4 ? 3 : 0], host, sizeof(host));
	return arena_printf(arena, v4 ? "%s:%u" : "[%s]:%u", host, endpoint->port);
}

const char *socket_row_name(const struct socket_row *row, struct arena *arena)
{
	if (row->protocol == SOCKET_UNIX)
		return row->path ? arena_printf(arena, "unix %s", row->path)
		                 : arena_printf(arena, "unix socket:[%" PRIu64 "]", row->inode);
	const char *protocol = row->protocol == SOCKET_TCP ? "tcp" : "udp";
	if (row->remote.port)
		return arena_printf(arena, "%s %s", protocol, endpoint_text(&row->remote, arena));
	return arena_printf(arena, "%s listening on %s", protocol, endpoint_text(&row->local, arena));
}
