#include "hotspot/fields.h"

#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"
#include "hotspot/declared-fields.h"

#define NAME_SIZE 64

uint64_t object_any_field(struct vm *vm, uint64_t object, const char *field)
{
	uint64_t klass = object_class(vm, object);
	if (!klass)
		return 0;
	uint32_t *offset;
	if (!MAP_RECALL(&vm->inherited_offsets, hash_string(hash_number(HASH_START, klass), field), offset))
		*offset = class_field_offset(vm, class_declaring(vm, klass, field), field);
	return *offset ? object + *offset : 0;
}

bool object_has_fields(struct vm *vm, uint64_t object, const char *const *fields)
{
	for (; *fields; fields++) {
		if (object_any_field(vm, object, *fields))
			continue;
		log_debug("a %s is of an unknown version: it has no field %s",
		          object_class_name(vm, object) ?: "missing object", *fields);
		return false;
	}
	return true;
}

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
