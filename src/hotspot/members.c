#include "hotspot/members.h"

#include "hotspot/heap.h"
#include "hotspot/methods.h"
#include "hotspot/statics.h"
#include "hotspot/symbols.h"

/* In HotSpot's arrays of pointers and records, the data follows a padded length. */
#define ARRAY_DATA 8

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
	uint64_t entry = constant_entry(vm, pool, index);
	if (!vm_has(vm, "ConstantPool::_resolved_klasses"))
		return entry & 1 ? 0 : entry;
	uint64_t classes = vm_pointer(vm, pool, "ConstantPool::_resolved_klasses");
	return memory_u64(vm->stable, classes + ARRAY_DATA + UINT64_C(8) * (uint16_t)entry);
}

struct member member_named_by(struct vm *vm, uint64_t method, const struct bytecode *bytecode,
                              struct arena *arena)
{
	/* Each of these two entries is a pair of indexes: class and description, then name and type. */
	uint64_t pool = constants_of_method(vm, method);
	uint32_t reference = constant_entry(vm, pool, original_index(vm, pool, bytecode));
	uint32_t description = constant_entry(vm, pool, reference >> 16);
	struct member member = {
		.klass = resolved_class(vm, pool, reference),
		.user = method_class(vm, method),
		.symbol = constant_symbol(vm, pool, (uint16_t)description),
		.signature = constant_symbol(vm, pool, description >> 16),
	};
	char text[SYMBOL_SIZE];
	member.is_reference = symbol_read(vm, member.signature, text) && text[0] == 'L';
	if (symbol_read(vm, member.symbol, text))
		member.name = arena_strdup(arena, text);
	return member;
}

uint64_t member_static_object(struct vm *vm, const struct member *member)
{
	FOREACH_ANCESTOR (each, vm, member->klass ?: member->user) {
		uint64_t field = class_static_field(vm, each, member->name);
		if (field)
			return heap_reference_at(vm, field);
	}
	return 0;
}

static uint64_t declared_method(struct vm *vm, uint64_t klass, const struct member *member)
{
	uint64_t methods = vm_pointer(vm, klass, "InstanceKlass::_methods");
	uint64_t pool = constants_of_class(vm, klass);
	for (size_t i = 0, count = memory_u16(vm->stable, methods); i < count; i++) {
		uint64_t method = memory_u64(vm->stable, methods + ARRAY_DATA + 8 * i);
		uint64_t body = vm_pointer(vm, method, "Method::_constMethod");
		if (constant_symbol(vm, pool, vm_short(vm, body, "ConstMethod::_name_index")) ==
		            member->symbol &&
		    constant_symbol(vm, pool, vm_short(vm, body, "ConstMethod::_signature_index")) ==
		            member->signature)
			return method;
	}
	return 0;
}

uint64_t member_method(struct vm *vm, const struct member *member)
{
	uint64_t klass = member->klass ?: member->user;
	if (!class_has_fields(vm, klass))
		return 0;
	FOREACH_ANCESTOR (each, vm, klass) {
		uint64_t method = declared_method(vm, each, member);
		if (method)
			return method;
	}
	return 0;
}
