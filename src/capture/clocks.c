#include "capture/clocks.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"
#include "base/timespan.h"

/* How far a time namespace is ahead of the first one. A kernel without them has no such file. */
static uint64_t monotonic_offset_ns(int dir_fd, const char *path)
{
	char text[256], *end;
	const char *numbers =
		read_text_at(dir_fd, path, text, sizeof(text)) > 0 ? starts_with(text, "monotonic") : NULL;
	if (!numbers)
		return 0;
	uint64_t seconds = strtoll(numbers, &end, 10);
	return seconds * SEC * 1000 + strtoull(end, NULL, 10);
}

struct target_clocks target_read_clocks(const struct target *target)
{
	if (!target_is_live(target))
		return (struct target_clocks){0};
	uint64_t ahead_ns = monotonic_offset_ns(target->proc_fd, "timens_offsets") -
	                    monotonic_offset_ns(AT_FDCWD, "/proc/self/timens_offsets");
	return (struct target_clocks){true, (int64_t)(monotonic_us() * 1000 + ahead_ns),
	                              (int64_t)(realtime_us() / MSEC)};
}
