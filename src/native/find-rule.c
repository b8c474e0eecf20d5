/* musl-gcc, and some static links, leave out .eh_frame_hdr. libunwind can search nothing else, so one is
 * made. */
#include "native/find-rule.h"

#include <dwarf.h>
#include <stddef.h>

#include "native/elf-file.h"

#define TABLES_SIZE_MAX (64 * MIB)

/* Both are relative to the index. */
struct index_entry {
	int32_t function, table;
};

struct table_index {
	uint8_t version, encodings[3];
	int32_t tables;
	uint32_t count;
	struct index_entry entries[];
};

/* How each table in .eh_frame begins. */
struct table_start {
	uint32_t length;  /* of what follows it */
	uint32_t common;  /* 0 in a table that others share, which has no function */
	int32_t function; /* relative to this field. If it is encoded otherwise, libunwind finds no match */
};

static int compare_entries(const void *a, const void *b)
{
	return COMPARE(((const struct index_entry *)a)->function, ((const struct index_entry *)b)->function);
}

/* libunwind reads whole aligned words, so the index must begin and end on one. */
static uint64_t round_up_to_word(uint64_t number)
{
	return (number + sizeof(uint64_t) - 1) & ~(sizeof(uint64_t) - 1);
}

static size_t index_size(size_t count)
{
	return round_up_to_word(sizeof(struct table_index) + count * sizeof(struct index_entry));
}

/* It is made to lie at the module's end. */
static uint64_t index_address(const struct module *module)
{
	return round_up_to_word(module->end);
}

static struct table_index *make_index(struct modules *modules, struct module *module)
{
	struct binary *binary = module_binary(modules, module);
	GElf_Shdr section;
	if (!binary || !elf_file_section(binary_elf(binary), ".eh_frame", &section))
		section = (GElf_Shdr){0};

	_cleanup_(vector_done) VECTOR(struct index_entry) entries = {0};
	struct table_start table;
	uint64_t start = module->bias + section.sh_addr, end = start + MIN(section.sh_size, TABLES_SIZE_MAX);
	for (uint64_t at = start;
	     at < end && memory_read(&modules->target->stable.memory, at, &table, sizeof(table)) >= 0 &&
	     table.length;
	     at += sizeof(table.length) + table.length) {
		uint64_t function = at + offsetof(struct table_start, function) + table.function;
		if (table.common)
			VECTOR_ADD(&entries, (struct index_entry){(int32_t)(function - index_address(module)),
			                                          (int32_t)(at - index_address(module))});
	}

	struct table_index *index = arena_alloc(&modules->arena, 1, index_size(entries.count));
	*index = (struct table_index){
		1, {DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4, DW_EH_PE_datarel | DW_EH_PE_sdata4}};
	FOREACH (entry, entries)
		index->entries[index->count++] = *entry;
	qsort(index->entries, index->count, sizeof(*index->entries), compare_entries);
	return index;
}

struct unwind_rule module_find_rule(struct modules *modules, struct unwinder *unwinder, struct module *module,
                                    uint64_t address, struct arena *arena)
{
	struct memory *image = &modules->target->stable.memory;
	if (module->eh_frame_hdr)
		return unwinder_find_rule(unwinder, image, module, address, arena);

	module->made_index = module->made_index ?: make_index(modules, module);
	const struct table_index *index = module->made_index;
	if (!index->count)
		return (struct unwind_rule){0};
	struct module indexed = *module;
	indexed.eh_frame_hdr = index_address(module);
	struct memory_overlay with_index =
		memory_overlay(image, indexed.eh_frame_hdr, index, index_size(index->count));
	return unwinder_find_rule(unwinder, &with_index.memory, &indexed, address, arena);
}
