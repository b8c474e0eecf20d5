#include "hotspot/zgc.h"

#include "hotspot/cpu.h"

#define GRANULE_SHIFT 21
#define PROBES_MAX 4096
/* Fixed: the first versions have no variable for the bits of an offset. */
#define FIRST_OFFSET_MASK ((UINT64_C(1) << 42) - 1)

enum generation {
	YOUNG,
	OLD
};

/* JDK 21 has both collectors, and there the older one's names have an X for each Z. */
static uint64_t z_entry(const struct vm *vm, const char *name)
{
	if (vm->generational_zgc || vm->major < 21)
		return vm_entry(vm, name);
	char renamed[96];
	snprintf(renamed, sizeof(renamed), "%s", name);
	for (char *c = renamed; (c = strchr(c, 'Z'));)
		*c = 'X';
	return vm_entry(vm, renamed);
}

/* The address of a variable. */
static uint64_t z_global(struct vm *vm, const char *member)
{
	uint64_t globals = memory_u64(vm->stable, z_entry(vm, "ZGlobalsForVMStructs::_instance_p"));
	return memory_u64(vm->stable, globals + z_entry(vm, member));
}

static uint64_t z_heap(struct vm *vm)
{
	return vm_pointer(vm, 0, "Universe::_collectedHeap") + z_entry(vm, "ZCollectedHeap::_heap");
}

static uint64_t single_generation_map(struct vm *vm)
{
	return memory_u64(vm->stable, z_heap(vm) + z_entry(vm, "ZHeap::_forwarding_table") +
	                                      z_entry(vm, "ZGranuleMapForForwarding::_map"));
}

/* Fixed: no table describes a generation. It has its id, then pointers to the heap's page allocator and page
 * table, then its forwarding map's size and address. */
static uint64_t generation_map(struct vm *vm, enum generation generation)
{
	uint64_t heap = z_heap(vm), size = MIN(vm_entry(vm, "ZHeap"), 64 * KIB);
	uint64_t allocator = heap + vm_entry(vm, "ZHeap::_page_allocator"),
		 pages = heap + vm_entry(vm, "ZHeap::_page_table");
	for (uint64_t at = heap; at < heap + size; at += 8)
		if (memory_u64(vm->stable, at) == allocator && memory_u64(vm->stable, at + 8) == pages &&
		    memory_u8(vm->stable, at - 8) == generation)
			return memory_u64(vm->stable, at + 24);
	return 0;
}

/* Each reference needs most of this, and none of it changes. */
struct zgc_layout {
	uint64_t offset_mask, good_mask_at, bad_mask_at;
	uint64_t maps[2]; /* of forwarding tables, by generation; a single generation counts as young */
	uint64_t page_at, alignment_at, slots_at, entries_at; /* in a forwarding table */
};

static const struct zgc_layout *layout_of(struct vm *vm)
{
	if (vm->zgc_layout)
		return vm->zgc_layout;
	bool generational = vm->generational_zgc;
	uint64_t offset_mask_at = z_global(vm, "ZGlobalsForVMStructs::_ZAddressOffsetMask");
	struct zgc_layout layout = {
		.offset_mask = offset_mask_at ? memory_u64(vm->stable, offset_mask_at) : FIRST_OFFSET_MASK,
		.good_mask_at = z_global(vm, generational ? "ZGlobalsForVMStructs::_ZPointerLoadGoodMask"
	                                                  : "ZGlobalsForVMStructs::_ZAddressGoodMask"),
		.bad_mask_at = z_global(vm, "ZGlobalsForVMStructs::_ZAddressBadMask"),
		.maps = {generational ? generation_map(vm, YOUNG) : single_generation_map(vm),
	                 generational ? generation_map(vm, OLD) : 0},
		.page_at = z_entry(vm, "ZForwarding::_virtual"),
		.alignment_at = z_entry(vm, "ZForwarding::_object_alignment_shift"),
		.slots_at = z_entry(vm, "ZForwarding::_entries"),
		.entries_at = roundup(z_entry(vm, "ZForwarding"), 8),
	};
	return vm->zgc_layout = arena_copy(&vm->arena, &layout, 1, sizeof(layout));
}

/* Where ZGC starts to look for an index in a forwarding table: Thomas Wang's integer hash. */
static uint32_t first_slot(uint32_t key)
{
	key = ~key + (key << 15);
	key ^= key >> 12;
	key += key << 2;
	key ^= key >> 4;
	key *= 2057;
	return key ^ key >> 16;
}

/* The address after any move that the generation records. */
static uint64_t forward(struct vm *vm, enum generation generation, uint64_t address)
{
	const struct zgc_layout *layout = layout_of(vm);
	uint64_t granule_map = layout->maps[generation];
	uint64_t mask = layout->offset_mask, offset = address & mask;
	uint64_t table =
		granule_map ? memory_u64(vm->recent, granule_map + 8 * (offset >> GRANULE_SHIFT)) : 0;
	if (!table)
		return address;

	uint64_t page = memory_u64(vm->recent, table + layout->page_at);
	uint64_t index = (offset - page) >> (memory_u8(vm->recent, table + layout->alignment_at) & 63);
	uint64_t slots = memory_u64(vm->recent, table + layout->slots_at);
	uint64_t entries = table + layout->entries_at;
	for (uint64_t probe = 0; probe < MIN(slots, PROBES_MAX); probe++) {
		/* Bit 0 marks a used entry, bits 1 to 45 are the new offset, and the rest is the index. */
		uint64_t entry =
			memory_u64(vm->recent, entries + 8 * ((first_slot(index) + probe) & (slots - 1)));
		if (!(entry & 1))
			break;
		if (entry >> 46 == index)
			return (address & ~mask) | (entry >> 1 & ((UINT64_C(1) << 45) - 1));
	}
	return address;
}

/* Fixed: by a page's type, which is small, medium or large. */
static unsigned page_alignment_shift(struct vm *vm, uint64_t page)
{
	const unsigned shifts[] = {3, 12, GRANULE_SHIFT};
	return shifts[MIN(memory_u8(vm->recent, page + vm_entry(vm, "ZPage::_type")), 2)];
}

/* The same for JDK 11 and 12, where each page has its own table. Fixed: that is an address and a size. */
static uint64_t forward_by_page(struct vm *vm, uint64_t address)
{
	uint64_t pages = vm_pointer(vm, z_heap(vm) + vm_entry(vm, "ZHeap::_pagetable"),
	                            "ZAddressRangeMapForPageTable::_map");
	uint64_t offset = address & FIRST_OFFSET_MASK;
	/* The lowest bit says that objects have left the page. */
	uint64_t page = memory_u64(vm->recent, pages + 8 * (offset >> GRANULE_SHIFT));
	if (!(page & 1))
		return page ? address : 0;
	page--;

	uint64_t index = (offset - vm_current(vm, page, "ZPage::_virtual")) >> page_alignment_shift(vm, page);
	uint64_t table = page + vm_entry(vm, "ZPage::_forwarding");
	uint64_t entries = memory_u64(vm->recent, table), slots = memory_u64(vm->recent, table + 8);
	for (uint64_t probe = 0; probe < MIN(slots, PROBES_MAX); probe++) {
		/* Bits 0 to 41 are the new offset, and the rest is the index. An unused entry has all set. */
		uint64_t entry =
			memory_u64(vm->recent, entries + 8 * ((first_slot(index) + probe) & (slots - 1)));
		if (entry == UINT64_MAX)
			break;
		if (entry >> 42 == index)
			return (address & ~FIRST_OFFSET_MASK) | (entry & FIRST_OFFSET_MASK);
	}
	return address;
}

/* Where the tables describe no record of moves, a stale address may be another object's by now. */
static uint64_t forward_single_generation(struct vm *vm, uint64_t address)
{
	if (layout_of(vm)->maps[YOUNG])
		return forward(vm, YOUNG, address);
	return vm_has(vm, "ZPage::_forwarding") ? forward_by_page(vm, address) : 0;
}

/* Bits 12 to 15 tell which relocations a reference has seen. One of them is set, and the address begins right
 * after it. Where they are inverted, the address begins at bit 16. */
static int remap_epoch(uint64_t reference)
{
	uint64_t colour = zgc_inverts_remap_bits ? ~reference : reference;
	return __builtin_ffs(colour >> 12 & 0xf) - 1;
}

static unsigned address_shift(int epoch)
{
	return zgc_inverts_remap_bits ? 16 : 13 + epoch;
}

static uint64_t with_colour(uint64_t address, int epoch)
{
	uint64_t bit = UINT64_C(1) << epoch;
	return address << address_shift(epoch) | (zgc_inverts_remap_bits ? bit ^ 0xf : bit) << 12;
}

static uint64_t resolve_generational(struct vm *vm, uint64_t reference)
{
	int epoch = remap_epoch(reference);
	if (reference >> 16 == 0 || epoch < 0)
		return 0;
	uint64_t address = reference >> address_shift(epoch);
	int behind = epoch ^ remap_epoch(memory_u64(vm->recent, layout_of(vm)->good_mask_at));
	if (!behind)
		return address;

	/* If it missed a relocation in both generations, only an old object's field has both of these bits.
	 */
	const uint64_t remembered = 3 << 4;
	if (behind == 2 || (behind == 3 && (reference & remembered) == remembered))
		return forward(vm, OLD, address);
	uint64_t moved = forward(vm, YOUNG, address);
	return behind == 1 || moved != address ? moved : forward(vm, OLD, address);
}

uint64_t zgc_resolve(struct vm *vm, uint64_t reference)
{
	if (vm->generational_zgc)
		return resolve_generational(vm, reference);
	if (!reference)
		return 0;
	const struct zgc_layout *layout = layout_of(vm);
	uint64_t address = (reference & layout->offset_mask) | memory_u64(vm->recent, layout->good_mask_at);
	bool stale = reference & memory_u64(vm->recent, layout->bad_mask_at);
	return stale ? forward_single_generation(vm, address) : address;
}

/* Each of the four colours is tried for a record of a move. */
uint64_t zgc_resolve_colourless(struct vm *vm, uint64_t address)
{
	for (int colour = 0; colour < 4; colour++) {
		uint64_t moved = zgc_resolve(vm, with_colour(address, colour));
		if (moved != address)
			return moved;
	}
	return address;
}

bool zgc_is_same_object(struct vm *vm, uint64_t maybe_stale, uint64_t object)
{
	if (!vm->generational_zgc)
		return zgc_resolve(vm, maybe_stale) == object;
	uint64_t young = forward(vm, YOUNG, maybe_stale);
	return young == object || forward(vm, OLD, maybe_stale) == object ||
	       forward(vm, OLD, young) == object;
}

uint64_t zgc_without_colour(struct vm *vm, uint64_t word)
{
	const struct zgc_layout *layout = layout_of(vm);
	uint64_t offsets = layout->offset_mask;
	if (!vm->generational_zgc)
		return word & ~memory_u64(vm->recent, layout->good_mask_at) &
		       ~memory_u64(vm->recent, layout->bad_mask_at);

	/* An address is an offset with the next bit set. */
	int epoch = remap_epoch(word);
	uint64_t address = epoch < 0 ? word : word >> address_shift(epoch);
	return (address & ~offsets) == offsets + 1 ? address : word;
}
