#include "native/symbol-table.h"

#include "base/alloc.h"

#define PAGE_BITS 12

static Elf_Data *section_data(Elf_Scn *section)
{
	GElf_Shdr header;
	if (!section || !gelf_getshdr(section, &header) ||
	    (header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0))
		return NULL;
	Elf_Data *data = elf_getdata(section, NULL);
	return data && data->d_buf && data->d_size ? data : NULL;
}

void symbol_table_init(struct symbol_table *table, const struct elf_file *file, const char *section)
{
	*table = (struct symbol_table){0};
	GElf_Shdr header;
	Elf_Data *symbols = section_data(elf_file_section(file, section, &header));
	Elf_Data *names = symbols ? section_data(elf_getscn(file->elf, header.sh_link)) : NULL;
	const char *last_end = names ? memrchr(names->d_buf, '\0', names->d_size) : NULL;
	if (!last_end)
		return;
	table->symbols = symbols;
	table->count = MIN(symbols->d_size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT), INT32_MAX);
	table->names = names->d_buf;
	table->names_size = last_end - table->names;
	table->thumb = file->header.e_machine == EM_ARM;
}

void symbol_table_done(struct symbol_table *table)
{
	free(table->heads);
	free(table->next);
	free(table->name_lengths);
}

struct entry {
	struct symbol symbol;
	bool local, function;
};

/* False for all but the functions and variables that the file defines. */
static bool read_entry(const struct symbol_table *table, size_t number, struct entry *ret)
{
	GElf_Sym raw;
	if (!gelf_getsym(table->symbols, (int)number, &raw) || raw.st_shndx == SHN_UNDEF ||
	    raw.st_shndx == SHN_ABS || !raw.st_name || raw.st_name >= table->names_size)
		return false;
	int type = GELF_ST_TYPE(raw.st_info);
	ret->function = type == STT_FUNC || type == STT_GNU_IFUNC;
	ret->local = GELF_ST_BIND(raw.st_info) == STB_LOCAL;
	ret->symbol = (struct symbol){
		.name = table->names + raw.st_name,
		.address = table->thumb && ret->function ? raw.st_value & ~UINT64_C(1) : raw.st_value,
		.size = raw.st_size,
	};
	/* Assembly code often gives a size and no type. */
	return ret->function || type == STT_OBJECT || (type == STT_NOTYPE && raw.st_size);
}

static size_t bucket_of(const struct symbol_table *table, uint64_t page)
{
	return page & (table->buckets - 1);
}

static void index_addresses(struct symbol_table *table)
{
	for (table->buckets = 2; table->buckets < table->count / 8;)
		table->buckets *= 2;
	table->heads = xcalloc(table->buckets + 1, sizeof(*table->heads));
	table->next = xcalloc(table->count, sizeof(*table->next));

	struct entry entry;
	for (size_t number = 1; number < table->count; number++) {
		if (!read_entry(table, number, &entry))
			continue;
		size_t chain = entry.symbol.size >> PAGE_BITS
		                       ? table->buckets
		                       : bucket_of(table, entry.symbol.address >> PAGE_BITS);
		table->next[number] = table->heads[chain];
		table->heads[chain] = number;
	}
}

static bool covers(const struct entry *entry, uint64_t address)
{
	return address >= entry->symbol.address &&
	       address - entry->symbol.address < MAX(entry->symbol.size, entry->function);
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

bool symbol_table_at(struct symbol_table *table, uint64_t address, struct symbol *ret)
{
	if (!table->count)
		return false;
	if (!table->heads)
		index_addresses(table);

	/* A symbol smaller than a page starts in the address's page or in the one before. */
	uint64_t page = address >> PAGE_BITS;
	const size_t chains[] = {bucket_of(table, page), bucket_of(table, page - 1), table->buckets};
	struct entry entry, best = {0};
	for (size_t i = 0; i < ELEMENTS(chains); i++)
		for (uint32_t number = table->heads[chains[i]]; number; number = table->next[number])
			if (read_entry(table, number, &entry) && covers(&entry, address) &&
			    (!best.symbol.name || is_better(&entry, &best)))
				best = entry;
	*ret = best.symbol;
	return best.symbol.name;
}

static size_t unversioned_length(const char *name)
{
	return strchrnul(name, '@') - name;
}

/* A length is a poor hash, but it takes a fraction of the time, and few names are ever looked up. */
static void index_names(struct symbol_table *table)
{
	table->name_lengths = xcalloc(table->count, 1);
	struct entry entry;
	for (size_t number = 1; number < table->count; number++)
		if (read_entry(table, number, &entry))
			table->name_lengths[number] = unversioned_length(entry.symbol.name);
}

bool symbol_table_named(struct symbol_table *table, const char *name, struct symbol *ret)
{
	if (!table->count)
		return false;
	if (!table->name_lengths)
		index_names(table);

	size_t length = strlen(name);
	struct entry entry;
	/* Backwards, since local symbols come first. */
	for (const uint8_t *at = table->name_lengths + table->count;
	     (at = memrchr(table->name_lengths, (uint8_t)length, at - table->name_lengths));)
		if (read_entry(table, at - table->name_lengths, &entry) &&
		    strncmp(entry.symbol.name, name, length) == 0 &&
		    unversioned_length(entry.symbol.name) == length) {
			*ret = entry.symbol;
			return true;
		}
	return false;
}
