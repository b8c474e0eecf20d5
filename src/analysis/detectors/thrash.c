#include "analysis/detectors/each.h"

static bool suspects(const struct waiters *waiters, size_t index)
{
	return false;
}

static void find(struct conclusion *conclusion)
{
}

const struct detector thrash_detector = {
	.name = "thrash",
	.kind = FINDING_STALL,
	.cause = CAUSE_GC_THRASH,
	.suspects = suspects,
	.find = find,
};
