#include "inspect/survey.h"

#include "base/log.h"
#include "base/timespan.h"
#include "hotspot/collector.h"
#include "loops/loops.h"
#include "peers/peers.h"
#include "pools/pools.h"

/* Enough to outlast a young collection, and to find a short gap between two others. */
#define POOL_PATIENCE_US (100 * MSEC)
#define POOL_RETRY_US MSEC

void survey_thread(struct wait_context *context, struct snapshot_thread *thread)
{
	thread->sign = (struct sign){0};
	thread->model.cpu_us = thread->schedstat.cpu_ns / 1000;
	if (thread->waits)
		peer_read(context, thread);
	else if (context->snapshot->vm)
		loop_read(context, thread);
}

static void read_collector(struct wait_context *context, struct analysis *analysis)
{
	struct heap_reading heap = {0};
	const struct snapshot_thread *vm_thread = snapshot_find_vm_thread(context->snapshot);
	analysis->heap.vm_thread = vm_thread ? vm_thread->model.tid : 0;
	if (!collector_read(context->snapshot->vm, &heap))
		return;
	heap_history_add(&analysis->heap, &heap, context->now_us);
	analysis->report->process.heap_used = heap.used;
	analysis->report->process.heap_max = heap.max;
}

static void read_pools(struct wait_context *context, struct analysis *analysis)
{
	_cleanup_(vector_done) struct pool_vector pools = {0};
	analysis->lacks_pools = false;
	for (uint64_t end = monotonic_us() + POOL_PATIENCE_US; !pools_read(context, &pools);) {
		if (!target_is_live(context->snapshot->target)) {
			report_warn_partial(analysis->report,
			                    "a collection was under way, so pools were not read");
			return;
		}
		if (monotonic_us() >= end) {
			analysis->lacks_pools = true;
			log_debug("a look lacks the pools, since a collection was under way");
			return;
		}
		sleep_us(POOL_RETRY_US);
	}
	pool_histories_add(&analysis->pools, &pools, context->now_us, analysis->standstills);
}

void survey_process(struct wait_context *context, struct analysis *analysis)
{
	if (!context->snapshot->vm)
		return;
	read_collector(context, analysis);
	read_pools(context, analysis);
}
