#include "hotspot/collector.h"

#include "hotspot/heap-size.h"
#include "hotspot/threads.h"

#define FULL_COLLECTOR "sun.gc.collector.1."

static uint64_t left_by_last_collection(struct vm *vm, uint64_t heap, uint64_t max)
{
	if (vm->major < 16)
		return memory_u64(vm->recent, vm_variable(vm, "_ZN8Universe21_heap_used_at_last_gcE"));

	/* Fixed: the capacity and the use at that time lie before _reserved, in newer versions with one more
	 * word between. */
	uint64_t reserved = heap + vm_entry(vm, "CollectedHeap::_reserved");
	for (uint64_t at = reserved - 24; at <= reserved - 16; at += 8) {
		uint64_t capacity = memory_u64(vm->recent, at), used = memory_u64(vm->recent, at + 8);
		if (capacity >= MIB && capacity <= max && used <= capacity)
			return used;
	}
	return 0;
}

static uint64_t allocated_by_threads(struct vm *vm)
{
	_cleanup_(vector_done) struct java_thread_vector threads = {0};
	java_threads_list(vm, &threads);
	uint64_t sum = 0;
	FOREACH (thread, threads)
		sum += vm_current(vm, thread->address, "Thread::_allocated_bytes");
	return sum;
}

static uint32_t count_full_collections(struct vm *vm, uint64_t heap)
{
	/* Shenandoah keeps no such count, but each of its cycles takes a number for the log. */
	if (vm->shenandoah)
		return memory_u32(vm->recent, vm_variable(vm, "_ZN4GCId8_next_idE"));
	/* Fixed: this count follows that of all collections. */
	return memory_u32(vm->recent, heap + vm_entry(vm, "CollectedHeap::_total_collections") + 4);
}

static int count_errors(struct vm *vm)
{
	uint64_t count = vm_variable(vm, "_ZN10Exceptions37_out_of_memory_error_java_heap_errorsE");
	return count ? memory_i32(vm->recent, count) : -1;
}

static void read_times(const struct counters *counters, struct heap_reading *ret)
{
	ret->has_times = counter_value(counters, "sun.os.hrt.frequency");
	ret->paused_us = counter_us(counters, "sun.rt.safepointTime");
	ret->unpaused_us = counter_us(counters, "sun.rt.applicationTime");
	if (ret->concurrent)
		return;

	uint64_t began = counter_us(counters, FULL_COLLECTOR "lastEntryTime"),
		 ended = counter_us(counters, FULL_COLLECTOR "lastExitTime"),
		 count = counter_value(counters, FULL_COLLECTOR "invocations");
	ret->in_full_collection = began > ended;
	if (ret->in_full_collection && count > 1) {
		ret->gap_us = began - ended;
		ret->mean_full_us = counter_us(counters, FULL_COLLECTOR "time") / (count - 1);
	}
}

bool collector_read(struct vm *vm, struct heap_reading *ret)
{
	if (vm->lost[LOSS_HEAP_SIZE])
		return false;
	_cleanup_(counters_done) struct counters counters;
	counters_read(vm, &counters);
	*ret = (struct heap_reading){.concurrent = vm->zgc || vm->shenandoah, .out_of_memory_errors = -1};
	heap_size_read(vm, &counters, ret);
	read_times(&counters, ret);

	uint64_t heap = vm_pointer(vm, 0, "Universe::_collectedHeap");
	ret->collecting = memory_u8(
		vm->recent,
		heap + vm_entry(vm, "CollectedHeap::_is_stw_gc_active|CollectedHeap::_is_gc_active"));
	ret->full_collections = count_full_collections(vm, heap);

	/* These cost more, and tell nothing of a heap with room to spare. */
	if (heap_is_full(ret)) {
		ret->left = left_by_last_collection(vm, heap, ret->max);
		ret->allocated = allocated_by_threads(vm);
		ret->out_of_memory_errors = count_errors(vm);
	}
	return ret->max;
}
