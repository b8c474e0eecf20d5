#include "hotspot/locals.h"

#include "base/hash.h"
#include "hotspot/heap.h"
#include "hotspot/identity.h"
#include "hotspot/instructions.h"
#include "hotspot/zgc.h"

#define LOCALS_MAX 256
#define ADDRESS_BITS 48

/* Fixed: how compiled code records a variable. A simple kind is followed by one number, or two if it is wide.
 */
enum value_kind {
	VALUE_PLACE,
	VALUE_INT,
	VALUE_CONSTANT_OBJECT,
	VALUE_LONG,
	VALUE_DOUBLE,
	VALUE_UNALLOCATED, /* an object that the compiler has replaced with its fields */
	VALUE_UNALLOCATED_ID,
	VALUE_UNALLOCATED_BOX,
	VALUE_EITHER = 9,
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
	return may_be_address(address) && object_class_name(vm, address);
}

static uint64_t object_in_slot(struct vm *vm, uint64_t slot, bool in_heap)
{
	uint64_t word = slot ? memory_u64(vm->recent, slot) : 0, object = 0;
	if (may_be_address(word))
		object = vm->generational_zgc ? zgc_resolve_colourless(vm, word) : heap_handle(vm, slot);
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

struct compiled_frame {
	struct vm *vm;
	const struct java_code *code;
	const struct frame_position *position;
};

/* Reads what follows a simple kind. Any other kind fails the stream. */
static uint64_t read_value(const struct compiled_frame *frame, struct vm_stream *stream, uint32_t kind)
{
	uint32_t number = vm_stream_next(stream);
	if (kind == VALUE_PLACE && !stream->failed)
		return object_at_place(frame->vm, frame->position, number);
	if (kind == VALUE_CONSTANT_OBJECT)
		return object_in_slot(frame->vm, code_constant_slot(frame->vm, frame->code, number), false);
	if (kind == VALUE_LONG || kind == VALUE_DOUBLE)
		vm_stream_next(stream);
	else if (kind != VALUE_INT && kind != VALUE_UNALLOCATED_ID)
		stream->failed = true;
	return 0;
}

/* Each has an id, since JDK 22 a byte, its class, and a count of the values that follow, which may be more
 * such objects. One that stands for either of several has two values before the count. */
static void add_unallocated(const struct compiled_frame *frame, struct address_vector *variables)
{
	struct vm_stream stream = vm_stream_at(frame->vm, frame->code->unallocated);
	uint64_t left = vm_stream_next(&stream);
	for (size_t i = 0; left && i < LOCALS_MAX && !stream.failed; i++, left--) {
		uint32_t kind = vm_stream_next(&stream);
		if (kind != VALUE_UNALLOCATED && kind != VALUE_UNALLOCATED_BOX && kind != VALUE_EITHER) {
			add_variable(frame->vm, read_value(frame, &stream, kind), variables);
			continue;
		}
		vm_stream_next(&stream);
		stream.at += kind != VALUE_EITHER && frame->vm->major >= 22;
		read_value(frame, &stream, vm_stream_next(&stream));
		if (kind == VALUE_EITHER)
			read_value(frame, &stream, vm_stream_next(&stream));
		left += vm_stream_next(&stream);
	}
}

static void add_compiled(const struct compiled_frame *frame, uint64_t record,
                         struct address_vector *variables)
{
	struct vm_stream stream = vm_stream_at(frame->vm, record);
	uint32_t count = vm_stream_next(&stream);
	bool has_unallocated = false;
	for (uint32_t i = 0; i < MIN(count, LOCALS_MAX) && !stream.failed; i++) {
		uint32_t kind = vm_stream_next(&stream);
		has_unallocated |= kind == VALUE_UNALLOCATED_ID;
		add_variable(frame->vm, read_value(frame, &stream, kind), variables);
	}
	if (has_unallocated && frame->code->unallocated)
		add_unallocated(frame, variables);
}

void java_frame_variables(struct vm *vm, const struct java_code *code, const struct frame_position *position,
                          size_t call, struct address_vector *variables)
{
	variables->count = 0;
	if (vm->lost[LOSS_VARIABLES])
		return;
	if (code->kind == CODE_INTERPRETED) {
		add_interpreted(vm, code, position, variables);
		return;
	}
	uint64_t record = code_locals_record(vm, code, call);
	if (record)
		add_compiled(&(struct compiled_frame){vm, code, position}, record, variables);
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
