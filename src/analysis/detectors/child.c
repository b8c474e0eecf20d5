#include "analysis/detectors/each.h"

static bool suspects(const struct waiters *waiters, size_t index)
{
	return false;
}

static void find(struct conclusion *conclusion)
{
}

const struct detector child_detector = {
	.name = "child",
	.kind = FINDING_STALL,
	.cause = CAUSE_CHILD_BLOCKED,
	.suspects = suspects,
	.find = find,
};
