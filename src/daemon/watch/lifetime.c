#include "daemon/watch/lifetime.h"

#include <time.h>

#include "base/timespan.h"

/* The two clocks are not read at once, and files are stamped by a coarser one. */
#define SLACK_US (20 * MSEC)

struct moment moment_now(void)
{
	struct timespec up;
	clock_gettime(CLOCK_BOOTTIME, &up);
	return (struct moment){timespec_us(up), realtime_us()};
}

struct lifetime lifetime_start(uint64_t started_since_boot, struct moment now)
{
	return (struct lifetime){now.since_epoch - now.since_boot + started_since_boot, now};
}

void lifetime_extend(struct lifetime *lifetime, struct moment now)
{
	struct era *newest = lifetime->eras;
	uint64_t elapsed = now.since_boot - lifetime->last_seen.since_boot;
	uint64_t expected = lifetime->last_seen.since_epoch + elapsed;
	lifetime->last_seen = now;

	/* A step came at some time since the last call, so that time belongs to the eras on both sides. */
	if (newest->to)
		newest->to = expected + SLACK_US;
	if (MAX(expected, now.since_epoch) - MIN(expected, now.since_epoch) <= SLACK_US)
		return;
	memmove(newest + 1, newest, sizeof(lifetime->eras) - sizeof(*newest));
	*newest = (struct era){now.since_epoch - MIN(elapsed + SLACK_US, now.since_epoch),
	                       now.since_epoch + SLACK_US};
}

bool lifetime_includes(const struct lifetime *lifetime, uint64_t since_epoch)
{
	for (size_t i = 0; i < ELEMENTS(lifetime->eras); i++)
		if (since_epoch >= lifetime->eras[i].from && since_epoch < lifetime->eras[i].to)
			return true;
	/* With no upper bound, since a file server's clock may be ahead of ours. */
	return since_epoch >= lifetime->started_at;
}
