#include "daemon/common/report-file.h"

#include "base/file.h"
#include "journal/fit.h"
#include "report/json-read.h"

/* Thousands of deep stacks could make a report that no later step has the time or memory for. */
#define REPORT_KEPT_MAX (16 * MIB)
#define REPORT_SIZE_MAX (1024 * MIB)

int report_file_write(int fd, const struct report *report)
{
	size_t omitted;
	_cleanup_(freep) char *json = report_json_within(report, REPORT_KEPT_MAX, &omitted);
	return dprintf(fd, "%s\n", json) < 0 ? negative_errno() : 0;
}

int report_file_read(int fd, struct report **ret)
{
	_cleanup_(closep) int own_fd = reopen_regular(fd);
	_cleanup_(freep) char *json = NULL;
	size_t size = 0;
	int r = own_fd < 0 ? own_fd : read_all(own_fd, REPORT_SIZE_MAX, &json, &size);
	if (r < 0)
		return r;
	return report_from_json(json, size, ret, NULL, &(struct error){0}) < 0 ? -EBADMSG : 0;
}
