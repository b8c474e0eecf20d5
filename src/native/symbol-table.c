#include "native/symbol-table.h"

#include "base/hash.h"

#define PAGE_BITS 12
#define KEY_BYTES 8
#define NAMES_AHEAD 16

/* These two let a search pass over a symbol without reading the file. */
struct small_symbol {
	uint32_t next;
	uint16_t low_address_bits, size;
};

struct large_symbol {
	uint64_t address, size;
	uint32_t number;
};

struct named_symbol {
	uint32_t number, name_at, key;
};

static void evict(const struct symbol_table *table)
{
	/* For libjvm's 4 MiB, the faults that bring the pages back would cost more than the memory is worth.
	 */
	if (table->symbols.size + table->names.size < 8 * MIB)
		return;
	section_bytes_evict(&table->symbols);
	section_bytes_evict(&table->names);
}

void symbol_table_init(struct symbol_table *table, const struct elf_file *file, const char *section_name)
{
	*table = (struct symbol_table){0};
	GElf_Shdr header;
	Elf_Scn *section = elf_file_section(file, section_name, &header);
	if (!section || (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
		return;
	table->symbols = section_bytes_open(file, section);
	table->names = section_bytes_open(file, elf_getscn(file->elf, header.sh_link));
	const char *last_end =
		table->names.size ? memrchr(table->names.start, '\0', table->names.size) : NULL;
	if (!last_end)
		return;
	table->names_size = last_end - table->names.start;
	table->count = MIN(table->symbols.size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT), INT32_MAX);
	if (gelf_getclass(file->elf) != ELFCLASS64)
		table->narrow_symbols = elf_getdata(section, NULL);
	table->thumb = file->header.e_machine == EM_ARM;
}

void symbol_table_done(struct symbol_table *table)
{
	section_bytes_done(&table->symbols);
	section_bytes_done(&table->names);
	free(table->heads);
	free(table->small);
	free(table->large.items);
	for (size_t kind = 0; kind < SYMBOL_KINDS; kind++)
		free(table->by_name[kind].items);
}

struct entry {
	struct symbol symbol;
	bool local, function;
};

typedef GElf_Sym unaligned_symbol __attribute__((aligned(1)));

static GElf_Sym widened(Elf_Data *symbols, size_t number)
{
	GElf_Sym wide;
	return gelf_getsym(symbols, (int)number, &wide) ? wide : (GElf_Sym){0};
}

/* False for all but the functions and variables that the file defines. */
static inline bool read_entry(const struct symbol_table *table, size_t number, struct entry *ret)
{
	GElf_Sym raw = table->narrow_symbols ? widened(table->narrow_symbols, number)
	                                     : ((const unaligned_symbol *)table->symbols.start)[number];
	if (raw.st_shndx == SHN_UNDEF || raw.st_shndx == SHN_ABS || !raw.st_name ||
	    raw.st_name >= table->names_size)
		return false;
	int type = GELF_ST_TYPE(raw.st_info);
	ret->function = type == STT_FUNC || type == STT_GNU_IFUNC;
	ret->local = GELF_ST_BIND(raw.st_info) == STB_LOCAL;
	ret->symbol = (struct symbol){
		.name = table->names.start + raw.st_name,
		.address = table->thumb && ret->function ? raw.st_value & ~UINT64_C(1) : raw.st_value,
		.size = raw.st_size,
	};
	/* Assembly code often gives a size and no type. */
	return ret->function || type == STT_OBJECT || (type == STT_NOTYPE && raw.st_size);
}

static uint64_t covered_size(const struct entry *entry)
{
	return MAX(entry->symbol.size, entry->function);
}

static size_t bucket_of(const struct symbol_table *table, uint64_t page)
{
	return page & (table->buckets - 1);
}

static void index_addresses(struct symbol_table *table)
{
	for (table->buckets = 2; table->buckets < table->count / 8;)
		table->buckets *= 2;
	table->heads = xcalloc(table->buckets, sizeof(*table->heads));
	table->small = xcalloc(table->count, sizeof(*table->small));

	struct entry entry;
	for (uint32_t number = 1; number < table->count; number++) {
		if (!read_entry(table, number, &entry))
			continue;
		uint64_t address = entry.symbol.address, size = covered_size(&entry);
		if (size >> PAGE_BITS) {
			VECTOR_ADD(&table->large, (struct large_symbol){address, size, number});
			continue;
		}
		uint32_t *head = &table->heads[bucket_of(table, address >> PAGE_BITS)];
		table->small[number] = (struct small_symbol){*head, (uint16_t)address, (uint16_t)size};
		*head = number;
	}
}

/* The innermost symbol wins, and among aliases the one that a program would call. */
static bool is_better(const struct entry *a, const struct entry *b)
{
	const char *first = a->symbol.name, *second = b->symbol.name;
	int order = COMPARE(!a->symbol.size, !b->symbol.size);
	order = order ?: COMPARE(b->symbol.address, a->symbol.address);
	order = order ?: COMPARE(a->local, b->local);
	order = order ?: COMPARE(strspn(first, "_"), strspn(second, "_"));
	order = order ?: COMPARE(strcspn(first, "@"), strcspn(second, "@"));
	return (order ?: strcmp(first, second)) < 0;
}

static void consider(const struct symbol_table *table, uint32_t number, uint64_t address, struct entry *best)
{
	struct entry entry;
	if (read_entry(table, number, &entry) && address >= entry.symbol.address &&
	    address - entry.symbol.address < covered_size(&entry) &&
	    (!best->symbol.name || is_better(&entry, best)))
		*best = entry;
}

static void consider_page(const struct symbol_table *table, uint64_t page, uint64_t address,
                          struct entry *best)
{
	for (uint32_t number = table->heads[bucket_of(table, page)]; number;
	     number = table->small[number].next)
		if ((uint16_t)(address - table->small[number].low_address_bits) < table->small[number].size)
			consider(table, number, address, best);
}

static size_t unversioned_length(const char *name)
{
	return strchrnul(name, '@') - name;
}

static const struct symbol *copy_symbol(struct symbol symbol, struct arena *arena)
{
	symbol.name = arena_strndup(arena, symbol.name, unversioned_length(symbol.name));
	return arena_copy(arena, &symbol, 1, sizeof(symbol));
}

const struct symbol *symbol_table_at(struct symbol_table *table, uint64_t address, struct arena *arena)
{
	if (!table->count)
		return NULL;
	if (!table->heads)
		index_addresses(table);

	/* A symbol smaller than a page starts in the address's page or in the one before. */
	struct entry best = {0};
	consider_page(table, address >> PAGE_BITS, address, &best);
	consider_page(table, (address >> PAGE_BITS) - 1, address, &best);
	FOREACH (large, table->large)
		if (address - large->address < large->size)
			consider(table, large->number, address, &best);
	const struct symbol *found = best.symbol.name ? copy_symbol(best.symbol, arena) : NULL;
	evict(table);
	return found;
}

/* Its length and its end, where mangled names differ most. To hash all of it would take several times as
 * long. */
static uint32_t name_key(const char *name)
{
	size_t length = unversioned_length(name), tail = MIN(length, KEY_BYTES);
	return (uint32_t)(hash_bytes(HASH_START, name + length - tail, tail) + length);
}

static void index_names(const struct symbol_table *table, enum symbol_kind kind, struct name_index *index)
{
	struct entry entry;
	for (uint32_t number = 1; number < table->count; number++)
		if (read_entry(table, number, &entry) && (kind == SYMBOL_ANY || !entry.function))
			VECTOR_ADD(index, (struct named_symbol){number, .name_at = entry.symbol.name -
			                                                           table->names.start});

	/* The names lie far apart, so most of the time would be spent waiting for memory. */
	for (size_t i = 0; i < index->count; i++) {
		__builtin_prefetch(table->names.start +
		                   index->items[MIN(i + NAMES_AHEAD, index->count - 1)].name_at);
		index->items[i].key = name_key(table->names.start + index->items[i].name_at);
	}
}

const struct symbol *symbol_table_named(struct symbol_table *table, const char *name, enum symbol_kind kind,
                                        struct arena *arena)
{
	struct name_index *index = &table->by_name[kind];
	if (!TAKE(table->has_index[kind], true))
		index_names(table, kind, index);

	uint32_t key = name_key(name);
	size_t length = strlen(name);
	const struct symbol *found = NULL;
	struct entry entry;
	/* Backwards, since local symbols come first. */
	for (size_t i = index->count; !found && i-- > 0;)
		if (index->items[i].key == key && read_entry(table, index->items[i].number, &entry) &&
		    unversioned_length(entry.symbol.name) == length &&
		    memcmp(entry.symbol.name, name, length) == 0)
			found = copy_symbol(entry.symbol, arena);
	evict(table);
	return found;
}
