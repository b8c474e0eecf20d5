/* What only a socket itself can tell. It is asked through a copy of the target's descriptor, which works in
 * any network namespace. Nothing is read or set through the copy, and it is closed at once. */
#pragma once

#include "proc/channels.h"

struct connection {
	/* TCP's. */
	uint64_t sent_ago_us, received_ago_us; /* since the last data */
	uint64_t heard_ago_us;                 /* since the last acknowledgement */
	bool spoke_last;                       /* the last data was sent, not received */
	/* A unix socket's. */
	pid_t peer;          /* the process that connected or listened, or 0 */
	bool peer_is_behind; /* it has not read all that was sent */
};

/* A zeroed one is ready for use. */
struct connection_reader {
	bool opened;
	int pidfd; /* negative if descriptors may not be copied */
};

bool connection_read(struct connection_reader *reader, int proc_fd, pid_t pid, const struct channel *socket,
                     struct connection *ret);
void connection_reader_done(struct connection_reader *reader);

/* Whether two "cgroup" files agree on the controllers that mark a process's sockets. */
bool cgroups_mark_sockets_alike(const char *a, const char *b);
