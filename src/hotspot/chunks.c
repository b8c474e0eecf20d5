#include "hotspot/chunks.h"

#define CHUNK_CLASS "jdk.internal.vm.StackChunk"
#define CONTINUATION_CLASS "jdk.internal.vm.Continuation"

/* The frames follow the object's fields, and positions among them are counted in words. */
static uint64_t stack_start(struct vm *vm, uint64_t object)
{
	return object + (vm_int(vm, object_class(vm, object), "Klass::_layout_helper") & ~7);
}

static struct stack_chunk read_chunk(struct vm *vm, uint64_t object)
{
	if (!object_field(vm, object, CHUNK_CLASS, "sp"))
		return (struct stack_chunk){0};

	uint64_t start = stack_start(vm, object);
	uint64_t end = object_field(vm, object, CHUNK_CLASS, "bottom")
	                       ? object_number(vm, object, CHUNK_CLASS, "bottom", 4)
	                       : object_number(vm, object, CHUNK_CLASS, "size", 4) -
	                                 object_number(vm, object, CHUNK_CLASS, "argsize", 4);
	return (struct stack_chunk){object, start + 8 * object_number(vm, object, CHUNK_CLASS, "sp", 4),
	                            start + 8 * end};
}

struct stack_chunk chunk_innermost(struct vm *vm, const struct java_thread *carrier)
{
	uint64_t thread = java_thread_own_object(vm, carrier);
	uint64_t continuation = object_reference(vm, thread, THREAD_CLASS, "cont");
	return read_chunk(vm, object_reference(vm, continuation, CONTINUATION_CLASS, "tail"));
}

struct stack_chunk chunk_of_unmounted(struct vm *vm, uint64_t virtual_thread)
{
	uint64_t continuation = object_reference(vm, virtual_thread, VIRTUAL_THREAD_CLASS, "cont");
	return read_chunk(vm, object_reference(vm, continuation, CONTINUATION_CLASS, "tail"));
}

struct stack_chunk chunk_parent(struct vm *vm, const struct stack_chunk *chunk)
{
	return read_chunk(vm, object_reference(vm, chunk->object, CHUNK_CLASS, "parent"));
}

/* Fixed: these are bits of the chunk's `flags`. */
enum {
	CHUNK_WAS_COLLECTED = 1 << 3,
	CHUNK_HAS_BITMAP = 1 << 4, /* and then its references are compressed, if the heap's are */
};

static uint8_t chunk_flags(struct vm *vm, const struct stack_chunk *chunk)
{
	return object_number(vm, chunk->object, CHUNK_CLASS, "flags", 1);
}

/* A reference is as it was on the stack until a collection gives it the form that fields have. */
static uint64_t chunk_reference(struct vm *vm, const struct stack_chunk *chunk, uint64_t slot)
{
	uint8_t flags = chunk_flags(vm, chunk);
	if (flags & CHUNK_HAS_BITMAP)
		return heap_reference_at(vm, slot);
	uint64_t word = memory_u64(vm->recent, slot);
	return vm->generational_zgc && !(flags & CHUNK_WAS_COLLECTED) ? word : heap_handle(vm, slot);
}

void chunk_locked_objects(struct vm *vm, const struct stack_chunk *chunk, struct address_vector *locked)
{
	size_t count = object_number(vm, chunk->object, CHUNK_CLASS, "lockStackSize", 1);
	for (size_t i = 0; i < count; i++) {
		uint64_t slot = stack_start(vm, chunk->object) + 8 * i;
		VECTOR_ADD(locked, chunk_reference(vm, chunk, slot));
	}
}

unsigned chunk_age(struct vm *vm, const struct stack_chunk *chunk)
{
	if (vm->zgc || vm->shenandoah || !vm_has(vm, "markWord::age_shift") ||
	    !(chunk_flags(vm, chunk) & CHUNK_WAS_COLLECTED))
		return 0;
	return memory_u64(vm->recent, chunk->object) >> (vm_entry(vm, "markWord::age_shift") & 63) & 0xf;
}
