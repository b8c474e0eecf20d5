#include "stack/objects.h"

#include "base/text.h"
#include "hotspot/heap.h"
#include "hotspot/locals.h"

static struct frame_position position_of(const struct stack_frame *frame)
{
	return (struct frame_position){frame->base, frame->fp_slot, frame->in_heap};
}

void stack_frame_variables(struct vm *vm, const struct stack_frame *frame, size_t call,
                           struct address_vector *variables)
{
	struct frame_position position = position_of(frame);
	variables->count = 0;
	if (frame->java)
		java_frame_variables(vm, frame->java, &position, call, variables);
}

void stack_frame_objects(struct vm *vm, const struct stack_frame *frame, size_t call,
                         struct address_vector *objects)
{
	_cleanup_(vector_done) struct address_vector variables = {0};
	stack_frame_variables(vm, frame, call, &variables);
	FOREACH (object, variables)
		if (*object)
			VECTOR_ADD(objects, *object);
}

uint64_t stack_frame_digest(struct vm *vm, const struct stack_frame *frame)
{
	struct frame_position position = position_of(frame);
	return frame->java ? java_frame_digest(vm, frame->java, &position) : 0;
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
