/* What other libraries build on the C library's waits, or on spinning. A refiner gets a thread in native code
 * whose plain wait, if it has one, is decoded. It returns true if it has put its own in that one's place. */
#pragma once

#include "locks/decoders.h"

wait_decoder refine_gpu_wait, refine_gil, refine_future, refine_openmp_barrier, refine_rust_lock,
	refine_absl_lock, refine_nsync_lock, refine_futex_lock;

static inline bool thread_waits_in(const struct snapshot_thread *thread, enum wait_kind kind)
{
	return thread->waits && thread->wait.kind == kind;
}
