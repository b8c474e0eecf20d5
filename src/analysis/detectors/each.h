/* Each of these has a file in this folder, and a place in list.c. */
#pragma once

#include "analysis/conclusion.h"

extern const struct detector crash_detector, abandoned_detector, deadlock_detector, thrash_detector,
	loop_detector, child_detector, gpu_detector, exit_detector, pool_detector, busy_detector,
	stall_detector;
