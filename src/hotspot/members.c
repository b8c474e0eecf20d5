#include "hotspot/members.h"

#include "hotspot/fields.h"
#include "hotspot/heap.h"

#define ANCESTORS_MAX 64
#define NAME_SIZE 128
/* In HotSpot's arrays of pointers and records, the data follows a padded length. */
#define ARRAY_DATA 8

static bool is_instance_class(struct vm *vm, uint64_t klass)
{
	return klass && vm_int(vm, klass, "Klass::_layout_helper") > 0;
}

static uint64_t constants_of(struct vm *vm, uint64_t method)
{
	return vm_pointer(vm, vm_pointer(vm, method, "Method::_constMethod"), "ConstMethod::_constants");
}

static uint64_t constant(struct vm *vm, uint64_t pool, uint16_t index)
{
	return memory_u64(vm->stable, pool + vm_entry(vm, "ConstantPool") + UINT64_C(8) * index);
}

/* JDK 8 tags some entries in their lowest bit. */
static uint64_t symbol_constant(struct vm *vm, uint64_t pool, uint16_t index)
{
	return constant(vm, pool, index) & ~UINT64_C(1);
}

/* The index in the constant pool that the operand stood for before HotSpot rewrote it. */
static uint16_t original_index(struct vm *vm, uint64_t pool, const struct bytecode *bytecode)
{
	uint64_t cache = vm_pointer(vm, pool, "ConstantPool::_cache"), index = bytecode->operand;
	if (bytecode->kind == BYTECODE_CALL && vm_has(vm, "ResolvedMethodEntry")) {
		uint64_t entries = vm_pointer(vm, cache, "ConstantPoolCache::_resolved_method_entries");
		return vm_short(vm, entries + ARRAY_DATA + index * vm_entry(vm, "ResolvedMethodEntry"),
		                "ResolvedMethodEntry::_cpool_index");
	}
	if (bytecode->kind != BYTECODE_CALL && vm_has(vm, "ResolvedFieldEntry")) {
		uint64_t entries = vm_pointer(vm, cache, "ConstantPoolCache::_resolved_field_entries");
		return vm_short(vm, entries + ARRAY_DATA + index * vm_entry(vm, "ResolvedFieldEntry"),
		                "ResolvedFieldEntry::_cpool_index");
	}
	uint64_t entries = cache + vm_entry(vm, "ConstantPoolCache");
	return vm_short(vm, entries + index * vm_entry(vm, "ConstantPoolCacheEntry"),
	                "ConstantPoolCacheEntry::_indices");
}

static uint64_t resolved_class(struct vm *vm, uint64_t pool, uint16_t index)
{
	uint64_t entry = constant(vm, pool, index);
	if (!vm_has(vm, "ConstantPool::_resolved_klasses"))
		return entry & 1 ? 0 : entry;
	uint64_t classes = vm_pointer(vm, pool, "ConstantPool::_resolved_klasses");
	return memory_u64(vm->stable, classes + ARRAY_DATA + UINT64_C(8) * (uint16_t)entry);
}

struct member member_named_by(struct vm *vm, uint64_t method, const struct bytecode *bytecode,
                              struct arena *arena)
{
	/* Each of these two entries is a pair of indexes: class and description, then name and type. */
	uint64_t pool = constants_of(vm, method), text = vm_entry(vm, "Symbol::_body");
	uint32_t reference = constant(vm, pool, original_index(vm, pool, bytecode));
	uint32_t description = constant(vm, pool, reference >> 16);
	struct member member = {
		.klass = resolved_class(vm, pool, reference),
		.user = vm_pointer(vm, pool, "ConstantPool::_pool_holder"),
		.symbol = symbol_constant(vm, pool, description),
		.signature = symbol_constant(vm, pool, description >> 16),
	};
	member.is_reference = memory_u8(vm->stable, member.signature + text) == 'L';

	char name[NAME_SIZE];
	size_t length = vm_short(vm, member.symbol, "Symbol::_length");
	if (length && length <= sizeof(name) &&
	    memory_read(vm->stable, member.symbol + text, name, length) >= 0)
		member.name = arena_strndup(arena, name, length);
	return member;
}

uint64_t member_static_object(struct vm *vm, const struct member *member)
{
	uint64_t klass = member->klass ?: member->user, field = 0;
	for (int depth = 0; !field && is_instance_class(vm, klass) && depth < ANCESTORS_MAX; depth++) {
		field = class_static_field(vm, klass, member->name);
		klass = vm_pointer(vm, klass, "Klass::_super");
	}
	return heap_reference_at(vm, field);
}

static uint64_t declared_method(struct vm *vm, uint64_t klass, const struct member *member)
{
	uint64_t methods = vm_pointer(vm, klass, "InstanceKlass::_methods");
	uint64_t pool = vm_pointer(vm, klass, "InstanceKlass::_constants");
	for (size_t i = 0, count = memory_u16(vm->stable, methods); i < count; i++) {
		uint64_t method = memory_u64(vm->stable, methods + ARRAY_DATA + 8 * i);
		uint64_t body = vm_pointer(vm, method, "Method::_constMethod");
		if (symbol_constant(vm, pool, vm_short(vm, body, "ConstMethod::_name_index")) ==
		            member->symbol &&
		    symbol_constant(vm, pool, vm_short(vm, body, "ConstMethod::_signature_index")) ==
		            member->signature)
			return method;
	}
	return 0;
}

uint64_t member_method(struct vm *vm, const struct member *member)
{
	uint64_t klass = member->klass ?: member->user, method = 0;
	for (int depth = 0; !method && is_instance_class(vm, klass) && depth < ANCESTORS_MAX; depth++) {
		method = declared_method(vm, klass, member);
		klass = vm_pointer(vm, klass, "Klass::_super");
	}
	return method;
}
