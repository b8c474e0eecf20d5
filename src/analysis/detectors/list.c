#include "analysis/detectors/list.h"

#include "analysis/detectors/each.h"

/* An earlier one has the first claim to a thread, so that one outage is one finding. */
const struct detector *const all_detectors[] = {
	&crash_detector, &abandoned_detector, &deadlock_detector, &thrash_detector,
	&loop_detector,  &child_detector,     &gpu_detector,      &exit_detector,
	&pool_detector,  &stall_detector,     &busy_detector,     NULL,
};
