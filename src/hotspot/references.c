#include "hotspot/references.h"

#include "base/text.h"
#include "hotspot/declared-fields.h"
#include "hotspot/symbols.h"

#define REFERENCE_FIELDS_MAX 4096

VECTOR_TYPE(reference_field_vector, struct reference_field);

static bool is_task_type(const char *signature)
{
	return equals_any(signature, STRINGS("Ljava/lang/Runnable;", "Ljava/util/concurrent/Callable;",
	                                     "Ljava/util/concurrent/RunnableFuture;",
	                                     "Ljava/util/concurrent/RunnableScheduledFuture;"));
}

static void add_declared(struct vm *vm, uint64_t klass, struct reference_field_vector *references)
{
	_cleanup_(vector_done) struct declared_fields fields = {0};
	class_list_fields(vm, klass, &fields);
	char signature[SYMBOL_SIZE];
	FOREACH (field, fields) {
		if (field->is_static || field->is_injected || references->count == REFERENCE_FIELDS_MAX)
			continue;
		if (constant_read(vm, constants_of_class(vm, klass), field->signature, signature) &&
		    starts_with_any(signature, STRINGS("L", "[L")))
			VECTOR_ADD(references,
			           (struct reference_field){field->offset, is_task_type(signature)});
	}
}

struct reference_fields object_references(struct vm *vm, uint64_t object)
{
	uint64_t klass = object_class(vm, object);
	struct reference_fields *known;
	if (MAP_RECALL(&vm->reference_fields, klass, known) || !class_has_fields(vm, klass))
		return *known;
	_cleanup_(vector_done) struct reference_field_vector references = {0};
	FOREACH_ANCESTOR (each, vm, klass)
		add_declared(vm, each, &references);
	ARENA_KEEP(&vm->reference_fields.arena, *known, references);
	return *known;
}

void object_add_referents(struct vm *vm, uint64_t object, struct address_vector *referents)
{
	struct reference_fields fields = object_references(vm, object);
	FOREACH (field, fields) {
		uint64_t referent = heap_reference_at(vm, object + field->offset);
		if (referent)
			VECTOR_ADD(referents, referent);
	}
}
