#include "pools/lenders/paths.h"

#include "pools/executors/objects.h"

#define NAME_SIZE 64

static uint64_t last_field(struct vm *vm, uint64_t object, const char *path)
{
	for (const char *dot; (dot = strchr(path, '.')); path = dot + 1) {
		char name[NAME_SIZE];
		snprintf(name, sizeof(name), "%.*s", (int)(dot - path), path);
		object = field_object(vm, object, name);
	}
	return object_any_field(vm, object, path);
}

uint64_t object_follow(struct vm *vm, uint64_t object, const char *path)
{
	return heap_reference_at(vm, last_field(vm, object, path));
}

bool object_follow_number(struct vm *vm, uint64_t object, const char *path, size_t size, int64_t *ret)
{
	uint64_t field = last_field(vm, object, path);
	if (field)
		*ret = size == 4 ? memory_i32(vm->recent, field) : (int64_t)memory_u64(vm->recent, field);
	return field;
}

void object_add_referents(struct wait_context *context, uint64_t object, struct address_vector *referents)
{
	struct reference_fields fields = object_references(context, object);
	FOREACH (field, fields) {
		uint64_t referent = heap_reference_at(context->snapshot->vm, object + field->offset);
		if (referent)
			VECTOR_ADD(referents, referent);
	}
}
