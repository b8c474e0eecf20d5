#include "proc/connection.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/log.h"
#include "base/missing.h"
#include "base/text.h"
#include "base/timespan.h"

#define CGROUP_FILE_MAX (64 * KIB)

/* A line is "3:net_cls,net_prio:/path". This gives it from the controller on. */
static const char *controller_line(const char *text, const char *controller)
{
	for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line == '\n') {
		const char *found = memmem(line, strcspn(line, "/\n"), controller, strlen(controller));
		if (found)
			return found;
	}
	return "";
}

static bool in_same_cgroup(const char *a, const char *b, const char *controller)
{
	a = controller_line(a, controller);
	b = controller_line(b, controller);
	size_t length = strcspn(a, "\n");
	return length == strcspn(b, "\n") && memcmp(a, b, length) == 0;
}

bool cgroups_mark_sockets_alike(const char *a, const char *b)
{
	return in_same_cgroup(a, b, "net_cls") && in_same_cgroup(a, b, "net_prio");
}

/* The kernel gives a socket the traffic class and the priority of whoever receives a copy of it. */
static bool copy_is_harmless(int proc_fd)
{
	_cleanup_(freep) char *own = NULL, *theirs = NULL;
	return read_file_at(AT_FDCWD, "/proc/self/cgroup", CGROUP_FILE_MAX, &own, NULL) >= 0 &&
	       read_file_at(proc_fd, "cgroup", CGROUP_FILE_MAX, &theirs, NULL) >= 0 &&
	       cgroups_mark_sockets_alike(own, theirs);
}

static int open_process(int proc_fd, pid_t pid)
{
	/* In this order: if its cgroups can still be read, the pidfd is of that process too. */
	_cleanup_(closep) int pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
	if (pidfd >= 0 && !copy_is_harmless(proc_fd)) {
		log_debug("its sockets are not asked, since that would move them to our net_cls or net_prio");
		return -EPERM;
	}
	return TAKE(pidfd, -EBADF);
}

static int copy_socket(struct connection_reader *reader, const struct channel *socket)
{
	int copy = (int)syscall(SYS_pidfd_getfd, reader->pidfd, socket->fd, 0);
	if (copy < 0 && errno != EBADF) {
		log_debug("its sockets cannot be asked: pidfd_getfd: %s", strerror(errno));
		closep(&reader->pidfd);
		reader->pidfd = -EPERM;
	}
	return copy;
}

static bool ask_tcp(int fd, struct connection *ret)
{
	struct tcp_info info = {0};
	if (getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof(info)}) < 0)
		return false;
	*ret = (struct connection){.sent_ago_us = info.tcpi_last_data_sent * MSEC,
	                           .received_ago_us = info.tcpi_last_data_recv * MSEC,
	                           .heard_ago_us = info.tcpi_last_ack_recv * MSEC};
	/* These times are in ticks, so equal ones do not tell who spoke last. */
	ret->spoke_last = info.tcpi_data_segs_out &&
	                  (!info.tcpi_data_segs_in || info.tcpi_last_data_sent < info.tcpi_last_data_recv);
	return true;
}

static bool ask_unix(int fd, struct connection *ret)
{
	struct ucred peer;
	int unread;
	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)}) < 0 ||
	    ioctl(fd, SIOCOUTQ, &unread) < 0)
		return false;
	*ret = (struct connection){.peer = peer.pid, .peer_is_behind = unread > 0};
	return true;
}

bool connection_read(struct connection_reader *reader, int proc_fd, pid_t pid, const struct channel *socket,
                     struct connection *ret)
{
	if (!TAKE(reader->opened, true))
		reader->pidfd = open_process(proc_fd, pid);
	if (reader->pidfd < 0)
		return false;

	/* The number may have gone to another file since it was read. */
	_cleanup_(closep) int copy = copy_socket(reader, socket);
	int domain;
	struct stat status;
	if (copy < 0 || getsockopt(copy, SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){sizeof(domain)}) < 0 ||
	    fstat(copy, &status) < 0 || status.st_ino != socket->id)
		return false;
	return domain == AF_UNIX ? ask_unix(copy, ret) : ask_tcp(copy, ret);
}

void connection_reader_done(struct connection_reader *reader)
{
	if (TAKE(reader->opened, false))
		closep(&reader->pidfd);
}
