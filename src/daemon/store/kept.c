#include "daemon/store/kept.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "base/timespan.h"

#define KEPT_FOLDER "reports"
#define KEPT_SUFFIX ".json"

/* The state directory is mostly in memory. */
#define KEPT_COUNT_MAX 100
#define KEPT_SIZE_MAX (64 * MIB)

#define ID_DIGITS "0123456789abcdef"

/* NULL for what is no id: it comes from a child, and must not name any other file. */
static char *path_of(const char *id)
{
	return *id && !id[strspn(id, ID_DIGITS)] ? xasprintf(KEPT_FOLDER "/%s" KEPT_SUFFIX, id) : NULL;
}

char *kept_folder_path(const char *state_path)
{
	return xasprintf("%s/" KEPT_FOLDER, state_path);
}

char *kept_report_path(const char *state_path, const char *id)
{
	_cleanup_(freep) char *folder = kept_folder_path(state_path);
	return xasprintf("%s/%s" KEPT_SUFFIX, folder, id);
}

static int compare_ages(const void *a, const void *b)
{
	return COMPARE(((const struct kept_report *)a)->kept_at, ((const struct kept_report *)b)->kept_at);
}

void kept_list(int state_fd, struct kept_reports *ret)
{
	int fd = openat(state_fd, KEPT_FOLDER, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	_cleanup_(closedirp) DIR *folder = fd < 0 ? NULL : fdopendir(fd);
	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		struct kept_report kept = {0};
		struct stat status;
		size_t length = strspn(entry->d_name, ID_DIGITS);
		if (!length || length >= sizeof(kept.id) || !streq(entry->d_name + length, KEPT_SUFFIX) ||
		    fstatat(fd, entry->d_name, &status, 0) < 0)
			continue;
		memcpy(kept.id, entry->d_name, length);
		kept.size = status.st_size;
		kept.kept_at = timespec_us(status.st_mtim);
		VECTOR_ADD(ret, kept);
	}
	VECTOR_SORT(ret, compare_ages);
}

static bool has_room(int state_fd, uint64_t size)
{
	_cleanup_(vector_done) struct kept_reports reports = {0};
	kept_list(state_fd, &reports);
	FOREACH (report, reports)
		size += report->size;
	return reports.count < KEPT_COUNT_MAX && size <= KEPT_SIZE_MAX;
}

static int write_copy(int state_fd, const char *path, int report_fd, off_t size)
{
	_cleanup_(closep) int fd = openat(state_fd, path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	if (fd < 0)
		return negative_errno();
	for (off_t at = 0; at < size;)
		if (sendfile(fd, report_fd, &at, size - at) <= 0)
			return negative_errno();
	return 0;
}

int kept_add(int state_fd, const char *id, int report_fd)
{
	_cleanup_(freep) char *path = path_of(id);
	struct stat status;
	if (!path || fstat(report_fd, &status) < 0)
		return -EINVAL;
	if (state_fd < 0)
		return -ENOENT;
	if (!has_room(state_fd, status.st_size))
		return -EDQUOT;
	if (mkdirat(state_fd, KEPT_FOLDER, 0700) < 0 && errno != EEXIST)
		return negative_errno();

	_cleanup_(freep) char *unfinished = xasprintf("%s.part", path);
	int r = write_copy(state_fd, unfinished, report_fd, status.st_size);
	if (r >= 0 && renameat(state_fd, unfinished, state_fd, path) < 0)
		r = negative_errno();
	if (r < 0)
		unlinkat(state_fd, unfinished, 0);
	return r;
}

int kept_open(int state_fd, const char *id)
{
	_cleanup_(freep) char *path = path_of(id);
	return path ? open_regular_at(state_fd, path) : -EINVAL;
}

void kept_remove(int state_fd, const char *id)
{
	_cleanup_(freep) char *path = path_of(id);
	if (path)
		unlinkat(state_fd, path, 0);
}
