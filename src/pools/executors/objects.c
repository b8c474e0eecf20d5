#include "pools/executors/objects.h"

#include "base/log.h"

bool object_has_fields(struct vm *vm, uint64_t object, const char *const *fields)
{
	for (; *fields; fields++) {
		if (object_any_field(vm, object, *fields))
			continue;
		log_debug("a %s is of an unknown version: it has no field %s",
		          object_class_name(vm, object) ?: "part of a pool", *fields);
		return false;
	}
	return true;
}

struct reference_fields object_references(struct wait_context *context, uint64_t object)
{
	struct vm *vm = context->snapshot->vm;
	uint64_t klass = object_class(vm, object);
	struct reference_fields *fields;
	if (!RECALL(context, "reference fields", klass, fields))
		*fields = class_reference_fields(vm, klass, &context->arena);
	return *fields;
}

void array_list_ring(struct vm *vm, uint64_t array, size_t first, size_t count, struct address_vector *items)
{
	size_t length = array ? array_length(vm, array) : 0;
	count = MIN(MIN(count, length), TASKS_MAX);
	for (size_t i = 0; i < count && items->count < TASKS_MAX; i++) {
		uint64_t item = array_reference(vm, array, (first + i) % length);
		if (item)
			VECTOR_ADD(items, item);
	}
}
