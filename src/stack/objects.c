#include "stack/objects.h"

#include "base/text.h"
#include "hotspot/fields.h"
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

uint64_t stack_find_object(struct vm *vm, const struct snapshot_thread *thread, const char *const *methods,
                           const char *class)
{
	_cleanup_(vector_done) struct address_vector variables = {0};
	for (struct java_call call = {0}; java_call_next(thread, &call);) {
		if (!starts_with_any(call.model->function, methods))
			continue;
		stack_frame_variables(vm, call.frame, call.index, &variables);
		FOREACH (object, variables)
			if (object_is(vm, *object, class))
				return *object;
	}
	return 0;
}

uint64_t stack_find_by_field(struct vm *vm, const struct snapshot_thread *thread, const char *part,
                             const char *field)
{
	_cleanup_(vector_done) struct address_vector variables = {0};
	for (struct java_call call = {0}; java_call_next(thread, &call);) {
		if (!contains(call.model->function, part))
			continue;
		stack_frame_variables(vm, call.frame, call.index, &variables);
		FOREACH (object, variables)
			if (object_any_field(vm, *object, field))
				return *object;
	}
	return 0;
}
