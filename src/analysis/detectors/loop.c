#include "analysis/detectors/each.h"

static bool suspects(const struct waiters *waiters, size_t index)
{
	return false;
}

static void find(struct conclusion *conclusion)
{
}

const struct detector loop_detector = {
	.name = "loop",
	.kind = FINDING_STALL,
	.cause = CAUSE_ENDLESS_LOOP,
	.suspects = suspects,
	.find = find,
};
