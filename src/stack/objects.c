#include "stack/objects.h"

#include "base/text.h"
#include "hotspot/heap.h"
#include "hotspot/locals.h"

void stack_frame_objects(struct vm *vm, const struct stack_frame *frame, size_t call,
                         struct address_vector *objects)
{
	struct frame_position position = {frame->base, frame->fp_slot, frame->in_heap};
	if (frame->java)
		java_frame_objects(vm, frame->java, &position, call, objects);
}

static uint64_t find_in_call(struct vm *vm, const struct stack_frame *frame, size_t call, const char *class)
{
	_cleanup_(vector_done) struct address_vector objects = {0};
	stack_frame_objects(vm, frame, call, &objects);
	FOREACH (object, objects)
		if (object_is(vm, *object, class))
			return *object;
	return 0;
}

uint64_t stack_find_object(struct vm *vm, const struct snapshot_thread *thread, const char *const *methods,
                           const char *class)
{
	FOREACH (frame, thread->stack) {
		for (size_t call = 0; frame->java && call < frame->java->frames.count; call++) {
			if (!starts_with_any(frame->java->frames.items[call]->function, methods))
				continue;
			uint64_t object = find_in_call(vm, frame, call, class);
			if (object)
				return object;
		}
	}
	return 0;
}
