#include "stack/objects.h"

#include "base/text.h"
#include "hotspot/fields.h"
#include "hotspot/locals.h"

static struct frame_position position_of(const struct java_call *call)
{
	return (struct frame_position){stack_frame_base(call->thread, call->frame),
	                               stack_frame_fp_slot(call->thread, call->frame), call->frame->in_heap};
}

void java_call_variables(struct vm *vm, const struct java_call *call, struct address_vector *variables)
{
	struct frame_position position = position_of(call);
	variables->count = 0;
	java_frame_variables(vm, call->frame->java, &position, call->index, variables);
}

void java_call_objects(struct vm *vm, const struct java_call *call, struct address_vector *objects)
{
	_cleanup_(vector_done) struct address_vector variables = {0};
	java_call_variables(vm, call, &variables);
	FOREACH (object, variables)
		if (*object)
			VECTOR_ADD(objects, *object);
}

uint64_t java_call_digest(struct vm *vm, const struct java_call *call)
{
	struct frame_position position = position_of(call);
	return java_frame_digest(vm, call->frame->java, &position);
}

uint64_t stack_find_object(struct vm *vm, const struct snapshot_thread *thread, const char *const *methods,
                           const char *class)
{
	_cleanup_(vector_done) struct address_vector variables = {0};
	for (struct java_call call = {0}; java_call_next(thread, &call);) {
		if (!starts_with_any(call.model->function, methods))
			continue;
		java_call_variables(vm, &call, &variables);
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
		java_call_variables(vm, &call, &variables);
		FOREACH (object, variables)
			if (object_any_field(vm, *object, field))
				return *object;
	}
	return 0;
}
