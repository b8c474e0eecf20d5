/* Look-ups in one ELF symbol table. Each index is built on first use, in one pass and without sorting. */
#pragma once

#include "native/elf-file.h"
#include "native/symbol.h"

struct symbol_table {
	Elf_Data *symbols;
	const char *names;
	size_t count, names_size;
	bool thumb; /* bit 0 of a function's value is its instruction set */

	/* Chains of symbol numbers, which end at 0: one for each bucket of pages, then the large symbols. */
	uint32_t *heads, *next;
	size_t buckets;
	uint8_t *name_lengths;
};

/* `section` is ".symtab" or ".dynsym". Without it the table is empty. The file must outlive the table. */
void symbol_table_init(struct symbol_table *table, const struct elf_file *file, const char *section);
void symbol_table_done(struct symbol_table *table);

/* The names found point into the file, and may end in "@VERSION". */
bool symbol_table_at(struct symbol_table *table, uint64_t address, struct symbol *ret);
bool symbol_table_named(struct symbol_table *table, const char *name, struct symbol *ret);
