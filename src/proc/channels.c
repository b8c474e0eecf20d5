#include "proc/channels.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/text.h"
#include "proc/descriptor.h"
#include "proc/file-locks.h"

static bool identify_fifo(int proc_fd, pid_t tid, struct channel *channel)
{
	struct open_file file;
	if (descriptor_stat(proc_fd, tid, channel->fd, &file) < 0 || !S_ISFIFO(file.mode))
		return false;
	channel->kind = CHANNEL_FIFO;
	channel->id = file_identity(proc_fd, tid, channel->fd);
	return channel->id;
}

static bool read_channel(int proc_fd, pid_t tid, int fd, bool with_fifos, struct channel *ret)
{
	char link[64], text[32] = "";
	snprintf(link, sizeof(link), "task/%d/fd/%d", tid, fd);
	if (readlinkat(proc_fd, link, text, sizeof(text) - 1) < 0)
		return false;

	const char *socket = starts_with(text, "socket:["), *pipe = starts_with(text, "pipe:[");
	*ret = (struct channel){socket ? CHANNEL_SOCKET : CHANNEL_PIPE, fd};
	if (socket || pipe)
		ret->id = strtoull(socket ?: pipe, NULL, 10);
	else if (!with_fifos || text[0] != '/' || !identify_fifo(proc_fd, tid, ret))
		return false;
	if (socket)
		return true;

	/* The link's own mode is that in which the file was opened. */
	struct stat status;
	if (fstatat(proc_fd, link, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return false;
	ret->reads = status.st_mode & S_IRUSR;
	ret->writes = status.st_mode & S_IWUSR;
	return true;
}

bool channel_read(int proc_fd, pid_t tid, int fd, struct channel *ret)
{
	return read_channel(proc_fd, tid, fd, true, ret);
}

size_t channels_list(int proc_fd, pid_t tid, size_t limit, bool with_fifos, struct channel_vector *channels)
{
	char folder[32];
	snprintf(folder, sizeof(folder), "task/%d/fd", tid);
	_cleanup_(vector_done) struct pid_vector fds = {0};
	proc_list_some_ids(proc_fd, folder, limit, &fds);
	FOREACH (fd, fds) {
		struct channel channel;
		if (read_channel(proc_fd, tid, *fd, with_fifos, &channel))
			VECTOR_ADD(channels, channel);
	}
	return fds.count;
}
