#include "base/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/alloc.h"

static int read_to_end(int fd, bool from_start, size_t limit, char **ret, size_t *ret_size)
{
	_cleanup_(freep) char *data = NULL;
	size_t size = 0, capacity = 0;
	for (;;) {
		if (size == capacity) {
			capacity = capacity * 2 + 4 * KIB;
			data = xreallocarray(data, capacity + 1, 1);
		}
		ssize_t got =
			TEMP_FAILURE_RETRY(from_start ? pread(fd, data + size, capacity - size, (off_t)size)
		                                      : read(fd, data + size, capacity - size));
		if (got < 0)
			return negative_errno();
		if (got == 0)
			break;
		size += got;
		if (size > limit)
			return -EFBIG;
	}
	data[size] = '\0';
	*ret = TAKE_PTR(data);
	if (ret_size)
		*ret_size = size;
	return 0;
}

int read_all(int fd, size_t limit, char **ret, size_t *ret_size)
{
	return read_to_end(fd, false, limit, ret, ret_size);
}

int pread_all(int fd, size_t limit, char **ret, size_t *ret_size)
{
	return read_to_end(fd, true, limit, ret, ret_size);
}

int read_file_at(int dir_fd, const char *path, size_t limit, char **ret, size_t *ret_size)
{
	_cleanup_(closep) int fd = openat(dir_fd, path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	return fd < 0 ? negative_errno() : read_all(fd, limit, ret, ret_size);
}

static int terminate(char *buffer, ssize_t length)
{
	buffer[MAX(length, 0)] = '\0';
	return length < 0 ? negative_errno() : (int)length;
}

int pread_text(int fd, char *buffer, size_t size)
{
	return terminate(buffer, pread(fd, buffer, size - 1, 0));
}

int read_text_at(int dir_fd, const char *path, char *buffer, size_t size)
{
	_cleanup_(closep) int fd = openat(dir_fd, path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	return fd < 0 ? terminate(buffer, -1) : pread_text(fd, buffer, size);
}

int read_link_at(int dir_fd, const char *path, char *buffer, size_t size)
{
	return terminate(buffer, readlinkat(dir_fd, path, buffer, size - 1));
}

int open_nameless_file(void)
{
	int fd = memfd_create("jhang-report", MFD_CLOEXEC);
	/* That came with Linux 3.17. */
	if (fd < 0 && (errno == ENOSYS || errno == EPERM)) {
		_cleanup_(fclosep) FILE *file = tmpfile();
		fd = file ? fcntl(fileno(file), F_DUPFD_CLOEXEC, 0) : -1;
		return fd < 0 ? negative_errno() : fd;
	}
	return fd < 0 ? negative_errno() : fd;
}

int write_all(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, size - done));
		if (written < 0)
			return negative_errno();
		done += written;
	}
	return 0;
}

int reopen_regular(int path_fd)
{
	struct stat status;
	if (fstat(path_fd, &status) < 0)
		return negative_errno();
	if (!S_ISREG(status.st_mode))
		return S_ISDIR(status.st_mode) ? -EISDIR : -EBADFD;

	char path[32];
	snprintf(path, sizeof(path), "/proc/self/fd/%d", path_fd);
	/* Non-blocking, or a lease on the file would hold the open up. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	return fd < 0 ? negative_errno() : fd;
}

int open_regular_at(int dir_fd, const char *path)
{
	_cleanup_(closep) int path_fd = openat(dir_fd, path, O_PATH | O_CLOEXEC);
	return path_fd < 0 ? negative_errno() : reopen_regular(path_fd);
}
