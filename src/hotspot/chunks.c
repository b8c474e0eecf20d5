#include "hotspot/chunks.h"

#define CHUNK_CLASS "jdk.internal.vm.StackChunk"

static struct stack_chunk read_chunk(struct vm *vm, uint64_t object)
{
	if (!object_field(vm, object, CHUNK_CLASS, "sp"))
		return (struct stack_chunk){0};

	/* The frames follow the object's fields, and positions among them are counted in words. */
	uint64_t start = object + (vm_int(vm, object_class(vm, object), "Klass::_layout_helper") & ~7);
	uint64_t end = object_field(vm, object, CHUNK_CLASS, "bottom")
	                       ? object_number(vm, object, CHUNK_CLASS, "bottom", 4)
	                       : object_number(vm, object, CHUNK_CLASS, "size", 4) -
	                                 object_number(vm, object, CHUNK_CLASS, "argsize", 4);
	return (struct stack_chunk){object, start + 8 * object_number(vm, object, CHUNK_CLASS, "sp", 4),
	                            start + 8 * end};
}

struct stack_chunk chunk_innermost(struct vm *vm, const struct java_thread *carrier)
{
	uint64_t thread = heap_root(vm, carrier->address, "JavaThread::_threadObj");
	uint64_t continuation = object_reference(vm, thread, THREAD_CLASS, "cont");
	return read_chunk(vm, object_reference(vm, continuation, "jdk.internal.vm.Continuation", "tail"));
}

struct stack_chunk chunk_parent(struct vm *vm, const struct stack_chunk *chunk)
{
	return read_chunk(vm, object_reference(vm, chunk->object, CHUNK_CLASS, "parent"));
}
