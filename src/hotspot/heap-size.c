#include "hotspot/heap-size.h"

#define REGIONS_MAX (64 * KIB)
#define PARTITIONS_MAX 64

static uint64_t collected_heap(struct vm *vm)
{
	return vm_pointer(vm, 0, "Universe::_collectedHeap");
}

static uint64_t region_size(struct vm *vm, uint64_t region)
{
	return 8 * vm_pointer(vm, region, "MemRegion::_word_size");
}

static uint64_t reserved_region(struct vm *vm)
{
	return collected_heap(vm) + vm_entry(vm, "CollectedHeap::_reserved");
}

bool heap_may_hold(struct vm *vm, uint64_t address)
{
	if (address < MEMORY_PAGE || address % 8)
		return false;
	/* ZGC maps its heap at several addresses, or in pieces. */
	uint64_t region = reserved_region(vm);
	return vm->zgc || address - vm_pointer(vm, region, "MemRegion::_start") < region_size(vm, region);
}

/* A space is filled from its bottom to its top. */
static uint64_t space_used(struct vm *vm, uint64_t bottom, uint64_t top)
{
	return heap_may_hold(vm, bottom) && top >= bottom ? top - bottom : 0;
}

static uint64_t serial_space_used(struct vm *vm, uint64_t space)
{
	return space_used(vm, vm_current(vm, space, "ContiguousSpace::_bottom|Space::_bottom"),
	                  vm_current(vm, space, "ContiguousSpace::_top"));
}

static bool read_serial(struct vm *vm, struct heap_reading *ret)
{
	uint64_t heap = collected_heap(vm);
	uint64_t young = vm_pointer(
		vm, heap, "SerialHeap::_young_gen|GenCollectedHeap::_young_gen|GenCollectedHeap::_gens");
	/* The young generation learns of the old one only at the first collection. */
	uint64_t old = vm_pointer(vm, young, "DefNewGeneration::_old_gen|DefNewGeneration::_next_gen")
	                       ?: vm_pointer(vm, heap, "SerialHeap::_old_gen|GenCollectedHeap::_old_gen");
	/* Fixed: JDK 8 has the two in an array. */
	old = old ?: vm_pointer(vm, heap + 8, "GenCollectedHeap::_gens");
	uint64_t space =
		vm_pointer(vm, old, "TenuredGeneration::_the_space|OneContigSpaceCardGeneration::_the_space");
	/* Nothing says which collector this is, so the layout has to check out. */
	uint64_t reserved = old + vm_entry(vm, "Generation::_reserved"),
		 start = vm_pointer(vm, reserved, "MemRegion::_start");
	if (!heap_may_hold(vm, start) ||
	    vm_pointer(vm, space, "ContiguousSpace::_bottom|Space::_bottom") != start ||
	    vm_current(vm, space, "ContiguousSpace::_top") - start > region_size(vm, reserved))
		return false;

	ret->room = region_size(vm, reserved);
	ret->room_used = serial_space_used(vm, space);
	ret->used = ret->room_used +
	            serial_space_used(vm, vm_current(vm, young, "DefNewGeneration::_eden_space")) +
	            serial_space_used(vm, vm_current(vm, young, "DefNewGeneration::_from_space"));
	return true;
}

static uint64_t parallel_space_used(struct vm *vm, uint64_t space)
{
	return space_used(vm, vm_current(vm, space, "MutableSpace::_bottom|ImmutableSpace::_bottom"),
	                  vm_current(vm, space, "MutableSpace::_top"));
}

/* These were static before JDK 27. */
static uint64_t parallel_generation(struct vm *vm, const char *field)
{
	return vm_pointer(vm, vm_tables_is_static(&vm->tables, field) ? 0 : collected_heap(vm), field);
}

static bool read_parallel(struct vm *vm, struct heap_reading *ret)
{
	uint64_t young = parallel_generation(vm, "ParallelScavengeHeap::_young_gen"),
		 old = parallel_generation(vm, "ParallelScavengeHeap::_old_gen");
	if (!vm->parallel || !old)
		return false;
	ret->room = vm_pointer(vm, old, "PSOldGen::_max_gen_size");
	ret->room_used = parallel_space_used(vm, vm_pointer(vm, old, "PSOldGen::_object_space"));
	ret->used = ret->room_used +
	            parallel_space_used(vm, vm_current(vm, young, "PSYoungGen::_eden_space")) +
	            parallel_space_used(vm, vm_current(vm, young, "PSYoungGen::_from_space"));
	return true;
}

/* G1's own total hides the room that large arrays waste, each of which takes whole regions. */
static bool read_g1(struct vm *vm, struct heap_reading *ret)
{
	uint64_t size = vm_pointer(vm, 0, "G1HeapRegion::GrainBytes|HeapRegion::GrainBytes");
	if (!size)
		return false;
	uint64_t table = collected_heap(vm) + vm_entry(vm, "G1CollectedHeap::_hrm") +
	                 vm_entry(vm, "G1HeapRegionManager::_regions|HeapRegionManager::_regions");
	uint64_t regions = vm_pointer(vm, table, "G1HeapRegionTable::_base"),
		 count = vm_pointer(vm, table, "G1HeapRegionTable::_length");
	uint64_t bottom = vm_entry(vm, G1_REGION_BOTTOM);
	uint64_t top = vm_entry(vm, G1_REGION_TOP);
	if (count > REGIONS_MAX || bottom == VM_ABSENT || top == VM_ABSENT)
		return false;

	for (uint64_t i = 0; i < count; i++) {
		uint64_t region = memory_u64(vm->recent, regions + 8 * i);
		uint64_t used = region ? memory_u64(vm->recent, region + top) -
		                                 memory_u64(vm->recent, region + bottom)
		                       : 0;
		ret->used += MIN(used, size);
		ret->room += used ? MIN(used, size) : size;
	}
	ret->room_used = ret->used;
	return true;
}

static bool read_shenandoah(struct vm *vm, struct heap_reading *ret)
{
	uint64_t heap = collected_heap(vm);
	if (!vm->shenandoah)
		return false;
	ret->room = ret->max;
	ret->room_used = ret->used =
		vm_current(vm, heap, "ShenandoahHeap::_used")
			?: vm_current(vm, vm_pointer(vm, heap, "ShenandoahHeap::_global_generation"),
	                              "ShenandoahGeneration::_used")
			?: vm_current(vm, vm_pointer(vm, heap, "ShenandoahHeap::_free_set"), "ShenandoahFreeSet::_total_global_used");
	return ret->used;
}

/* Fixed: each NUMA node's partition lies a page after the last. */
static uint64_t zgc_partitions_used(struct vm *vm, uint64_t allocator)
{
	uint64_t first = vm_pointer(vm, allocator + vm_entry(vm, "ZPageAllocator::_partitions"),
	                            "ZPerNUMAZPartition::_addr");
	uint64_t used = 0;
	for (int i = 0; i < MIN(vm_int(vm, 0, "ZNUMA::_count"), PARTITIONS_MAX); i++)
		used += vm_current(vm, first + i * 4 * KIB, "ZPartition::_used");
	return used;
}

static bool read_zgc(struct vm *vm, struct heap_reading *ret)
{
	if (!vm->zgc)
		return false;
	/* JDK 21 has both collectors, and there the older one's names have an X for each Z. */
	bool is_x = !vm->generational_zgc && vm->major >= 21;
	uint64_t allocator = collected_heap(vm) +
	                     vm_entry(vm, is_x ? "XCollectedHeap::_heap" : "ZCollectedHeap::_heap") +
	                     vm_entry(vm, is_x ? "XHeap::_page_allocator" : "ZHeap::_page_allocator");
	uint64_t max = vm_pointer(vm, allocator,
	                          is_x ? "XPageAllocator::_max_capacity" : "ZPageAllocator::_max_capacity");
	uint64_t used = vm_current(vm, allocator, is_x ? "XPageAllocator::_used" : "ZPageAllocator::_used");
	ret->room = ret->max =
		max
			?: vm_pointer(vm, allocator + vm_entry(vm, "ZPageAllocator::_physical"),
	                              "ZPhysicalMemoryManager::_max_capacity");
	ret->room_used = ret->used = used ?: zgc_partitions_used(vm, allocator);
	return true;
}

/* It never collects, so it has no room that could stay full. */
static bool read_epsilon(struct vm *vm, struct heap_reading *ret)
{
	ret->used = serial_space_used(vm, vm_pointer(vm, collected_heap(vm), "EpsilonHeap::_space"));
	return ret->used;
}

/* For CMS and any other. These are brought up to date less often. */
static void read_from_counters(const struct counters *counters, struct heap_reading *ret)
{
	uint64_t young = counter_value(counters, "sun.gc.generation.0.space.0.used") +
	                 counter_value(counters, "sun.gc.generation.0.space.1.used") +
	                 counter_value(counters, "sun.gc.generation.0.space.2.used");
	uint64_t old = counter_value(counters, "sun.gc.generation.1.space.0.used"),
		 old_max = counter_value(counters, "sun.gc.generation.1.maxCapacity");
	ret->used = young + old;
	ret->room = old_max ?: ret->max;
	ret->room_used = old_max ? old : young;
}

void heap_size_read(struct vm *vm, const struct counters *counters, struct heap_reading *ret)
{
	ret->max = region_size(vm, reserved_region(vm));
	if (!read_zgc(vm, ret) && !read_shenandoah(vm, ret) && !read_parallel(vm, ret) && !read_g1(vm, ret) &&
	    !read_serial(vm, ret) && !read_epsilon(vm, ret))
		read_from_counters(counters, ret);
	/* Its parts are read one after another, while objects move between them. */
	ret->used = MIN(ret->used, ret->max);
}
