#include "hotspot/counters.h"

#include "base/hash.h"

/* The most that -XX:PerfDataMemorySize allows. */
#define AREA_SIZE_MAX (2 * MIB)

static void add_entries(struct vm *vm, struct memory *area, uint64_t start, uint64_t end,
                        struct counters *counters)
{
	uint64_t length_at = vm_entry(vm, "PerfDataEntry::entry_length"),
		 name_at = vm_entry(vm, "PerfDataEntry::name_offset"),
		 type_at = vm_entry(vm, "PerfDataEntry::data_type"),
		 data_at = vm_entry(vm, "PerfDataEntry::data_offset");
	uint64_t entry = start + memory_u32(area, start + vm_entry(vm, "PerfDataPrologue::entry_offset"));
	for (uint32_t length; entry < end && (length = memory_u32(area, entry + length_at));
	     entry += length) {
		const char type_long = 'J';
		char name[64];
		uint64_t *value;
		if (memory_u8(area, entry + type_at) != type_long ||
		    memory_string(area, entry + memory_u32(area, entry + name_at), name, sizeof(name)) <= 0)
			continue;
		if (!MAP_RECALL(&counters->values, hash_string(HASH_START, name), value))
			*value = memory_u64(area, entry + memory_u32(area, entry + data_at));
	}
}

bool counters_read(struct vm *vm, struct counters *ret)
{
	*ret = (struct counters){0};
	uint64_t start = vm_pointer(vm, 0, "PerfMemory::_start"), end = vm_current(vm, 0, "PerfMemory::_top");
	if (!start || end <= start || end - start > AREA_SIZE_MAX)
		return false;
	_cleanup_(freep) void *copy = xcalloc(end - start, 1);
	if (memory_read(vm->modules->target->memory, start, copy, end - start) < 0)
		return false;
	struct memory_overlay area = memory_overlay(NULL, start, copy, end - start);
	add_entries(vm, &area.memory, start, end, ret);
	return true;
}

void counters_done(struct counters *counters)
{
	map_done(&counters->values);
}

uint64_t counter_value(const struct counters *counters, const char *name)
{
	const uint64_t *value = map_get(&counters->values, hash_string(HASH_START, name));
	return value ? *value : 0;
}

uint64_t counter_us(const struct counters *counters, const char *name)
{
	uint64_t ticks_per_us = counter_value(counters, "sun.os.hrt.frequency") / 1000000;
	return ticks_per_us ? counter_value(counters, name) / ticks_per_us : 0;
}
