/* Names for a process's sockets, from the tables under /proc/PID/net. */
#pragma once

#include "base/map.h"

/* From a socket's inode to text such as "tcp 10.0.0.7:5432" or "unix /run/db.sock". */
struct socket_names {
	struct map by_inode;
	struct arena arena;
	bool loaded;
};

/* Adds the lines of one table: "tcp", "tcp6", "udp", "udp6" or "unix". The text is changed. */
void socket_names_parse(struct socket_names *names, const char *table, char *text);
/* Reads the tables on first use. NULL if the socket is in none. */
const char *socket_names_get(struct socket_names *names, int proc_fd, pid_t tid, uint64_t inode);
void socket_names_done(struct socket_names *names);
