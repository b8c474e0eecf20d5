#include "hotspot/locals.h"

#include "base/hash.h"
#include "hotspot/heap.h"
#include "hotspot/identity.h"
#include "hotspot/instructions.h"
#include "hotspot/zgc.h"

#define LOCALS_MAX 256
#define ADDRESS_BITS 48

/* Fixed: how compiled code records a variable. A kind is followed by one number, or by two for a wide one. */
enum value_kind {
	VALUE_PLACE,
	VALUE_INT,
	VALUE_CONSTANT_OBJECT,
	VALUE_LONG,
	VALUE_DOUBLE,
	VALUE_UNALLOCATED_OBJECT = 6,
};

/* Fixed: a place is a type (4 bits), "in a register" (1), and a register or a 4-byte stack slot. */
enum {
	PLACE_TYPE = 0xf,
	PLACE_IN_REGISTER = 1 << 4,
	PLACE_SHIFT = 5,
};

static bool may_be_address(uint64_t word)
{
	return word >= MEMORY_PAGE && word >> ADDRESS_BITS == 0 && word % 8 == 0;
}

static bool is_object(struct vm *vm, uint64_t address)
{
	return may_be_address(address) && class_name(vm, object_class(vm, address));
}

/* Generational ZGC leaves the colour off references on stacks and in code, and repairs them only when they
 * are about to be used. So each of the four colours is tried for a record of a move. */
static uint64_t resolve_colourless(struct vm *vm, uint64_t address)
{
	for (int colour = 0; colour < 4; colour++) {
		uint64_t moved = zgc_resolve(vm, (address << 1 | 1) << (12 + colour));
		if (moved != address)
			return moved;
	}
	return address;
}

static uint64_t object_in_slot(struct vm *vm, uint64_t slot, bool in_heap)
{
	uint64_t word = slot ? memory_u64(vm->recent, slot) : 0, object = 0;
	if (may_be_address(word))
		object = vm->generational_zgc ? resolve_colourless(vm, word) : heap_handle(vm, slot);
	/* A collection rewrites a chunk's references as it does those in fields. */
	if (word && in_heap && !is_object(vm, object))
		object = heap_reference_at(vm, slot);
	return object;
}

static void add_variable(struct vm *vm, uint64_t object, struct address_vector *variables)
{
	VECTOR_ADD(variables, is_object(vm, object) ? object : 0);
}

/* An interpreted frame's variables lie at falling addresses. */
static size_t find_interpreted(struct vm *vm, const struct java_code *code, uint64_t fp, uint64_t *ret_first)
{
	/* The slot has an address, or in newer versions a count of words. */
	uint64_t first = memory_u64(vm->recent, fp + INT64_C(8) * vm->interpreter.locals);
	*ret_first = first <= 2 * UINT16_MAX ? fp + 8 * first : first;
	uint64_t body = vm_pointer(vm, code->method, "Method::_constMethod");
	return MIN(vm_short(vm, body, "ConstMethod::_max_locals"), LOCALS_MAX);
}

static void add_interpreted(struct vm *vm, const struct java_code *code,
                            const struct frame_position *position, struct address_vector *variables)
{
	uint64_t first;
	size_t count = find_interpreted(vm, code, position->base, &first);
	for (size_t i = 0; i < count; i++)
		add_variable(vm, object_in_slot(vm, first - 8 * i, position->in_heap), variables);
}

static uint64_t object_at_place(struct vm *vm, const struct frame_position *position, uint32_t place)
{
	uint64_t slot = position->base + UINT64_C(4) * (place >> PLACE_SHIFT);
	/* No other register outlasts a call. */
	if (place & PLACE_IN_REGISTER)
		slot = place >> PLACE_SHIFT == vm->interpreter.compiled_fp ? position->fp_slot : 0;
	uint32_t type = place & PLACE_TYPE;
	if (type == vm_entry(vm, "Location::narrowoop"))
		return heap_reference_at(vm, slot);
	return type == vm_entry(vm, "Location::oop") ? object_in_slot(vm, slot, position->in_heap) : 0;
}

static void add_compiled(struct vm *vm, const struct java_code *code, const struct frame_position *position,
                         uint64_t record, struct address_vector *variables)
{
	struct vm_stream stream = vm_stream_at(vm, record);
	uint32_t count = vm_stream_next(&stream);
	for (uint32_t i = 0; i < MIN(count, LOCALS_MAX) && !stream.failed; i++) {
		uint32_t kind = vm_stream_next(&stream);
		uint32_t number = vm_stream_next(&stream);
		uint64_t object = 0;
		if (kind == VALUE_PLACE)
			object = object_at_place(vm, position, number);
		else if (kind == VALUE_CONSTANT_OBJECT)
			object = object_in_slot(vm, code_constant_slot(vm, code, number), false);
		else if (kind == VALUE_LONG || kind == VALUE_DOUBLE)
			vm_stream_next(&stream);
		else if (kind != VALUE_INT && kind != VALUE_UNALLOCATED_OBJECT)
			return;
		add_variable(vm, object, variables);
	}
}

void java_frame_variables(struct vm *vm, const struct java_code *code, const struct frame_position *position,
                          size_t call, struct address_vector *variables)
{
	variables->count = 0;
	if (code->kind == CODE_INTERPRETED) {
		add_interpreted(vm, code, position, variables);
		return;
	}
	uint64_t record = code_locals_record(vm, code, call);
	if (record)
		add_compiled(vm, code, position, record, variables);
}

bool java_frame_will_use(struct vm *vm, const struct java_code *code, size_t variable)
{
	if (code->kind != CODE_INTERPRETED)
		return true;
	_cleanup_(bytecodes_done) struct bytecodes bytecodes = bytecodes_read(vm, code->method);
	return bytecodes_will_load(&bytecodes, code->bci, variable);
}

static uint64_t hash_word(struct vm *vm, uint64_t hash, uint64_t address)
{
	return hash_number(hash, object_identity(vm, memory_u64(vm->recent, address)));
}

uint64_t java_frame_digest(struct vm *vm, const struct java_code *code, const struct frame_position *position)
{
	uint64_t digest = HASH_START;
	if (code->kind == CODE_INTERPRETED) {
		uint64_t first;
		size_t count = find_interpreted(vm, code, position->base, &first);
		for (size_t i = 0; i < count; i++)
			digest = hash_word(vm, digest, first - 8 * i);
		return digest;
	}
	for (int64_t at = 0; at < MIN(code->frame_size, INT64_C(8) * LOCALS_MAX); at += 8)
		digest = hash_word(vm, digest, position->base + at);
	return hash_word(vm, digest, position->fp_slot);
}
