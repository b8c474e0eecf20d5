#include "hotspot/heap-guard.h"

static struct heap_guard read_now(struct vm *vm)
{
	struct memory *memory = vm->modules->target->memory;
	uint64_t heap = vm_pointer(vm, 0, "Universe::_collectedHeap");
	uint64_t active = vm_entry(vm, "CollectedHeap::_is_stw_gc_active|CollectedHeap::_is_gc_active");
	return (struct heap_guard){
		.collections = memory_u32(memory, heap + vm_entry(vm, "CollectedHeap::_total_collections")),
		.collecting = memory_u8(memory, heap + active),
	};
}

struct heap_guard heap_guard_begin(struct vm *vm)
{
	memory_cache_forget(&vm->modules->target->recent);
	return read_now(vm);
}

bool heap_guard_holds(struct vm *vm, const struct heap_guard *guard)
{
	struct heap_guard now = read_now(vm);
	return !guard->collecting && !now.collecting && now.collections == guard->collections;
}
