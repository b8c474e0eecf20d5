#include "arch/emulation.h"

#include "base/hash.h"

struct value value_unknown(uint64_t seed)
{
	return (struct value){.symbol = hash_number(HASH_START, seed) | 1, .width = sizeof(uint64_t)};
}

void emulation_init(struct emulation *emulation, const struct registers *registers, uint64_t seed)
{
	*emulation = (struct emulation){.pc = registers->value[CPU_PC], .flags = value_unknown(seed)};
	for (enum cpu_register i = 0; i < CPU_REGISTERS; i++)
		emulation->registers[i] = register_known(registers, i) ? value_of_number(registers->value[i])
		                                                       : value_unknown(hash_number(seed, i));
}

bool emulation_is_on_stack(const struct emulation *emulation, const struct surroundings *surroundings,
                           uint64_t address)
{
	uint64_t sp = value_address(emulation->registers[CPU_SP]);
	return sp && address + CPU_RED_ZONE >= sp && address < surroundings->stack_end;
}

static bool overlaps(const struct emulated_store *store, uint64_t start, uint64_t end)
{
	return store->address < end && start < store->address + store->size;
}

struct value emulation_load(const struct emulation *emulation, const struct surroundings *surroundings,
                            uint64_t address, unsigned size)
{
	bool is_spoilt = address < emulation->lost_end && address + size > emulation->lost_start;
	for (size_t i = 0; i < emulation->store_count; i++) {
		const struct emulated_store *store = &emulation->stores[i];
		if (store->address == address && store->size >= size)
			return store->value;
		is_spoilt |= overlaps(store, address, address + size);
	}
	if (!is_spoilt && size <= sizeof(uint64_t))
		return surroundings->load(surroundings, address, size);
	return value_unknown(hash_number(surroundings->seed, emulation->pc));
}

/* Returns whether the range that is lost has grown. */
static bool lose(struct emulation *emulation, uint64_t start, uint64_t end)
{
	bool is_first = !emulation->lost_end;
	if (!end || (!is_first && start >= emulation->lost_start && end <= emulation->lost_end))
		return false;
	emulation->lost_start = is_first ? start : MIN(emulation->lost_start, start);
	emulation->lost_end = MAX(emulation->lost_end, end);
	return true;
}

/* Returns whether it has changed anything. Stores outside the stack get only the first of the room. */
static bool add_store(struct emulation *emulation, struct emulated_store store)
{
	if (emulation->store_count >= (store.is_on_stack ? EMULATED_STORES_MAX : EMULATED_STORES_MAX / 4))
		return store.is_on_stack && lose(emulation, store.address, store.address + store.size);
	emulation->stores[emulation->store_count++] = store;
	return true;
}

void emulation_drop_stores(struct emulation *emulation, uint64_t start, uint64_t end)
{
	size_t kept = 0;
	for (size_t i = 0; i < emulation->store_count; i++)
		if (!overlaps(&emulation->stores[i], start, end))
			emulation->stores[kept++] = emulation->stores[i];
	emulation->store_count = kept;
	if (start <= emulation->lost_start && end >= emulation->lost_end)
		emulation->lost_start = emulation->lost_end = 0;
}

void emulation_store(struct emulation *emulation, const struct surroundings *surroundings, uint64_t address,
                     unsigned size, struct value value)
{
	bool is_on_stack = emulation_is_on_stack(emulation, surroundings, address);
	/* Elsewhere only a pointer can matter, and there is little room. */
	if (size < sizeof(uint64_t) && !is_on_stack)
		return;
	uint64_t end = address + size;
	for (size_t i = 0; i < emulation->store_count; i++) {
		struct emulated_store *old = &emulation->stores[i];
		if (!overlaps(old, address, end) || (old->address == address && old->size == size))
			continue;
		/* The bytes of one that is partly overwritten must not show the target's memory again. */
		end = MAX(end, old->address + old->size);
		address = MIN(address, old->address);
		value = value_unknown(hash_number(surroundings->seed, ~emulation->pc));
	}
	emulation_drop_stores(emulation, address, end);
	add_store(emulation, (struct emulated_store){address, end - address, value, is_on_stack});
}

struct value emulation_read(const struct emulation *emulation, const struct surroundings *surroundings,
                            struct value address, unsigned size)
{
	if (!value_address(address))
		return (struct value){0};
	struct value value = emulation_load(emulation, surroundings, address.number, size);
	value.source = value.source ?: address.source;
	return value;
}

void emulation_write(struct emulation *emulation, const struct surroundings *surroundings,
                     struct write *write, struct value old, struct value value)
{
	write->may_change = !value_is_known(old, sizeof(uint64_t)) ||
	                    !value_is_known(value, sizeof(uint64_t)) ||
	                    old.number != low_bytes(value.number, write->size);
	uint64_t address = value_address(write->address);
	if (address && (write->may_change || emulation_is_on_stack(emulation, surroundings, address)))
		emulation_store(emulation, surroundings, address, write->size, value);
}

/* A number with only that many of its low bytes. */
static struct value narrowed(struct value value, unsigned width)
{
	if (!value.symbol && width < value.width) {
		value.number = low_bytes(value.number, width);
		value.width = width;
	}
	return value;
}

bool value_join(struct value *into, struct value other, uint64_t seed)
{
	struct value before = *into, common = narrowed(before, other.width);
	common.source = common.source ?: other.source;
	*into = value_equal(common, narrowed(other, before.width)) ? common : value_unknown(seed);
	return !value_equal(*into, before) || into->source != before.source;
}

static const struct emulated_store *find_same_store(const struct emulation *emulation,
                                                    const struct emulated_store *store)
{
	for (size_t i = 0; i < emulation->store_count; i++)
		if (emulation->stores[i].address == store->address &&
		    emulation->stores[i].size == store->size)
			return &emulation->stores[i];
	return NULL;
}

static bool join_stores(struct emulation *into, const struct emulation *other, uint64_t seed)
{
	bool changed = false;
	for (size_t i = 0; i < into->store_count; i++) {
		struct emulated_store *store = &into->stores[i];
		const struct emulated_store *same = find_same_store(other, store);
		uint64_t own_seed = hash_number(seed, store->address);
		changed |= value_join(&store->value, same ? same->value : value_unknown(own_seed), own_seed);
	}
	for (size_t i = 0; i < other->store_count; i++) {
		struct emulated_store store = other->stores[i];
		if (find_same_store(into, &store))
			continue;
		store.value = value_unknown(hash_number(seed, store.address));
		changed |= add_store(into, store);
	}
	return changed;
}

bool emulation_join(struct emulation *into, const struct emulation *other, uint64_t seed)
{
	bool changed = value_join(&into->flags, other->flags, ~seed);
	for (enum cpu_register i = 0; i < CPU_REGISTERS; i++)
		changed |= value_join(&into->registers[i], other->registers[i], seed + i);
	changed |= join_stores(into, other, seed);
	changed |= lose(into, other->lost_start, other->lost_end);
	into->is_in_atomic |= other->is_in_atomic;
	return changed;
}
