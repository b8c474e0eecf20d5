#include "hotspot/heap.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/utf8.h"
#include "hotspot/declared-fields.h"
#include "hotspot/zgc.h"

#define TEXT_LENGTH_MAX 1024

/* Shenandoah leaves the new address in the old copy's header, tagged with both low bits. */
static uint64_t follow_shenandoah(struct vm *vm, uint64_t object)
{
	uint64_t header = memory_u64(vm->recent, object);
	return (header & 3) == 3 && header > 3 ? header - 3 : object;
}

static uint64_t resolve(struct vm *vm, uint64_t reference)
{
	if (vm->zgc)
		return zgc_resolve(vm, reference);
	return vm->shenandoah ? follow_shenandoah(vm, reference) : reference;
}

uint64_t heap_handle(struct vm *vm, uint64_t slot)
{
	return resolve(vm, memory_u64(vm->recent, slot));
}

uint64_t heap_root_slot(struct vm *vm, uint64_t base, const char *field)
{
	uint64_t slot = base + vm_entry(vm, field);
	bool is_handle = vm_tables_has_type(&vm->tables, field, "OopHandle");
	return is_handle ? memory_u64(vm->recent, slot) : slot;
}

uint64_t heap_root(struct vm *vm, uint64_t base, const char *field)
{
	return heap_handle(vm, heap_root_slot(vm, base, field));
}

uint64_t heap_widen(struct vm *vm, uint32_t narrow)
{
	return narrow ? resolve(vm, vm->references.base + ((uint64_t)narrow << vm->references.shift)) : 0;
}

uint64_t heap_reference_at(struct vm *vm, uint64_t address)
{
	if (!address)
		return 0;
	return vm->references.used ? heap_widen(vm, memory_u32(vm->recent, address))
	                           : heap_handle(vm, address);
}

bool heap_is_same_object(struct vm *vm, uint64_t from_stack, uint64_t object)
{
	if (!from_stack || !object)
		return false;
	return from_stack == object ||
	       (vm->zgc ? zgc_is_same_object(vm, from_stack, object) : resolve(vm, from_stack) == object);
}

bool heap_slot_holds(struct vm *vm, uint64_t slot, uint64_t object)
{
	uint64_t word = memory_u64(vm->recent, slot);
	return heap_is_same_object(vm, word, object) ||
	       (object && vm->references.used && heap_widen(vm, word) == object);
}

uint64_t object_class(struct vm *vm, uint64_t object)
{
	if (!object || vm->lost[LOSS_OBJECTS])
		return 0;
	if (!vm->classes.used)
		return memory_u64(vm->recent, object + 8);
	uint64_t narrow = vm->compact_headers ? memory_u64(vm->recent, object) >>
	                                                (vm_entry(vm, "markWord::klass_shift") & 63)
	                                      : memory_u32(vm->recent, object + 8);
	return narrow ? vm->classes.base + (narrow << vm->classes.shift) : 0;
}

bool object_is(struct vm *vm, uint64_t object, const char *class)
{
	return class_ancestor(vm, object_class(vm, object), class);
}

const char *object_describe(struct vm *vm, uint64_t object)
{
	const char *name = object_class_name(vm, object);
	if (!streq(name, "java.lang.Class"))
		return name;
	const char *stands_for = class_name(
		vm, memory_u64(vm->recent, object + vm_int(vm, 0, "java_lang_Class::_klass_offset")));
	return stands_for ? arena_printf(&vm->report->arena, "java.lang.Class for %s", stands_for) : name;
}

struct known_field {
	uint64_t klass;
	const char *class, *field;
	uint32_t offset;
};

static const struct known_field *find_field(struct vm *vm, uint64_t klass, const char *class,
                                            const char *field)
{
	uint64_t key = hash_string(hash_string(hash_number(HASH_START, klass), class), field);
	struct known_field *known;
	if (MAP_RECALL(&vm->field_offsets, key, known))
		return known;
	struct arena *arena = &vm->field_offsets.arena;
	uint64_t declaring = class ? class_ancestor(vm, klass, class) : klass;
	*known = (struct known_field){klass, arena_strdup(arena, class ?: ""), arena_strdup(arena, field),
	                              declaring ? class_field_offset(vm, declaring, field) : 0};
	return known;
}

uint64_t object_field(struct vm *vm, uint64_t object, const char *class, const char *field)
{
	uint64_t klass = object_class(vm, object);
	if (!klass)
		return 0;
	const struct known_field **slot =
		&vm->recent_fields[(klass + (uintptr_t) class + (uintptr_t)field) % RECENT_FIELDS];
	const struct known_field *known = *slot;
	if (!known || known->klass != klass || strcmp(known->field, field) != 0 ||
	    strcmp(known->class, class ?: "") != 0)
		known = *slot = find_field(vm, klass, class, field);
	return known->offset ? object + known->offset : 0;
}

uint32_t heap_collections(struct vm *vm)
{
	uint64_t heap = vm_pointer(vm, 0, "Universe::_collectedHeap");
	return memory_u32(vm->recent, heap + vm_entry(vm, "CollectedHeap::_total_collections"));
}

uint32_t array_length(struct vm *vm, uint64_t array)
{
	if (vm->compact_headers)
		return memory_u32(vm->recent, array + 8);
	return memory_u32(vm->recent, array + (vm->classes.used ? 12 : 16));
}

static uint64_t array_elements(struct vm *vm, uint64_t array)
{
	uint8_t header_size = vm_int(vm, object_class(vm, array), "Klass::_layout_helper") >> 16;
	return array + header_size;
}

uint64_t array_reference(struct vm *vm, uint64_t array, size_t index)
{
	return heap_reference_at(vm, array_elements(vm, array) + index * (vm->references.used ? 4 : 8));
}

int32_t array_int(struct vm *vm, uint64_t array, size_t index)
{
	return index < array_length(vm, array) ? memory_i32(vm->recent, array_elements(vm, array) + 4 * index)
	                                       : 0;
}

const char *object_text(struct vm *vm, uint64_t object)
{
	uint64_t array = object_reference(vm, object, "java.lang.String", "value") ?: object;
	uint64_t klass = object_class(vm, array);
	bool of_chars = streq(class_name(vm, klass), "[C");
	if (!of_chars && !streq(class_name(vm, klass), "[B"))
		return NULL;

	uint32_t length = array_length(vm, array);
	bool wide = of_chars || object_number(vm, object, "java.lang.String", "coder", 1);
	size_t count = MIN(wide && !of_chars ? length / 2 : length, TEXT_LENGTH_MAX);

	uint16_t units[TEXT_LENGTH_MAX];
	if (memory_read(vm->recent, array_elements(vm, array), units, wide ? 2 * count : count) < 0)
		return NULL;
	struct arena *arena = &vm->report->arena;
	return wide ? utf8_from_utf16(arena, units, count) : utf8_from_latin1(arena, (uint8_t *)units, count);
}

bool object_has_monitor(struct vm *vm, uint64_t object)
{
	return (memory_u64(vm->recent, object) & 3) == 2;
}

uint64_t monitor_object(struct vm *vm, uint64_t monitor)
{
	/* The tables give no type for it. It became a weak handle in JDK 16. */
	uint64_t field = monitor + vm_entry(vm, "ObjectMonitor::_object");
	return heap_handle(vm, vm->major >= 16 ? memory_u64(vm->recent, field) : field);
}
