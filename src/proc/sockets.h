/* The sockets of a process's network namespace, from the tables under /proc/PID/net. */
#pragma once

#include <netinet/in.h>

#include "base/map.h"
#include "base/vector.h"

enum socket_protocol {
	SOCKET_TCP,
	SOCKET_UDP,
	SOCKET_UNIX,
};

/* An IPv4 address is kept as IPv6 maps it, since the two ends of one connection may differ in that. */
struct endpoint {
	struct in6_addr address;
	uint16_t port;
};

struct socket_row {
	enum socket_protocol protocol;
	uint64_t inode; /* 0 if no process has it: it is not yet accepted, or was closed */
	bool listens;
	const char *path; /* of a unix socket, or NULL. The other members are for the other protocols */
	struct endpoint local, remote;
	unsigned state;          /* TCP_ESTABLISHED and the like */
	uint64_t unacknowledged; /* bytes */
	uint64_t unread;         /* bytes, or for a listener the connections that wait to be accepted */
	bool retransmits;
	bool window_closed; /* the peer has no room for more */
};

/* A zeroed one is empty. */
struct socket_table {
	VECTOR(const struct socket_row *) rows;
	struct map by_inode;
	struct map by_endpoints; /* TCP's */
	struct arena arena;
};

enum socket_choice {
	SOCKETS_UNIX,
	SOCKETS_INTERNET,
	SOCKETS_TCP,           /* as many as can be read in a moment */
	SOCKETS_TCP_LISTENERS, /* these come first, so the number of connections costs nothing */
};

/* Adds them. Returns false if there were too many. */
bool socket_table_read(struct socket_table *table, int proc_fd, pid_t tid, enum socket_choice choice);
/* Adds the lines of one file: "tcp", "tcp6", "udp", "udp6" or "unix". The text is changed. */
void socket_table_parse(struct socket_table *table, const char *file, char *text);
void socket_table_done(struct socket_table *table);

/* These return NULL if there is none. */
const struct socket_row *socket_table_find(const struct socket_table *table, uint64_t inode);
const struct socket_row *socket_table_find_tcp(const struct socket_table *table, const struct endpoint *local,
                                               const struct endpoint *remote);
/* The socket that listens for TCP connections to that address, be it by a wildcard. */
const struct socket_row *socket_table_listener(const struct socket_table *table,
                                               const struct endpoint *address);

/* Whether it is the server's end of a connection, which the server has yet to take. */
bool socket_row_awaits_accept(const struct socket_row *row);

/* Whether connections waited on that listener in the first table, and all of them still do in the second. */
bool socket_accepted_none(const struct socket_table *before, const struct socket_table *after,
                          uint64_t listener_inode);

/* Such as "tcp 10.0.0.7:5432", "tcp listening on [::]:80" or "unix /run/db.sock". */
const char *socket_row_name(const struct socket_row *row, struct arena *arena);
const char *endpoint_text(const struct endpoint *endpoint, struct arena *arena);
