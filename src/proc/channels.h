/* A process's descriptors for pipes and sockets, which are the files that have another end. */
#pragma once

#include "proc/task.h"

enum channel_kind {
	CHANNEL_SOCKET,
	CHANNEL_PIPE,
	CHANNEL_FIFO,
};

struct channel {
	enum channel_kind kind;
	int fd;
	uint64_t id;        /* a socket's or a pipe's inode, or a FIFO's file_identity() */
	bool reads, writes; /* which end of a pipe or FIFO it is */
};
VECTOR_TYPE(channel_vector, struct channel);

/* Returns false for any other file. */
bool channel_read(int proc_fd, pid_t tid, int fd, struct channel *ret);

/* Appends those among the process's lowest `limit` descriptors, and returns how many it looked at. FIFOs take
 * a question to each file's file system, so they are left out unless asked for. */
size_t channels_list(int proc_fd, pid_t tid, size_t limit, bool with_fifos, struct channel_vector *channels);

/* Whether what one of them writes to a pipe or FIFO, the other reads. */
static inline bool channels_are_opposite(const struct channel *a, const struct channel *b)
{
	return a->id == b->id && ((a->reads && b->writes) || (a->writes && b->reads));
}
