/* Look-ups in one ELF symbol table. Each index is built on first use, in one pass and without sorting. */
#pragma once

#include "base/arena.h"
#include "native/section-bytes.h"
#include "native/symbol.h"

VECTOR_TYPE(name_index, struct named_symbol);

struct symbol_table {
	struct section_bytes symbols, names;
	Elf_Data *narrow_symbols; /* in a 32-bit file */
	size_t count, names_size;
	bool thumb; /* bit 0 of a function's value is its instruction set */

	/* For each bucket of pages, a chain of the symbols that are smaller than a page. It ends at number 0.
	 */
	uint32_t *heads;
	struct small_symbol *small;
	size_t buckets;
	VECTOR(struct large_symbol) large;
	struct name_index by_name[SYMBOL_KINDS];
	bool has_index[SYMBOL_KINDS];
};

/* `section` is ".symtab" or ".dynsym". Without it the table is empty. The file must outlive the table. */
void symbol_table_init(struct symbol_table *table, const struct elf_file *file, const char *section);
void symbol_table_done(struct symbol_table *table);

/* These return a copy in the arena, with no "@VERSION" in its name, or NULL. */
const struct symbol *symbol_table_at(struct symbol_table *table, uint64_t address, struct arena *arena);
const struct symbol *symbol_table_named(struct symbol_table *table, const char *name, enum symbol_kind kind,
                                        struct arena *arena);
