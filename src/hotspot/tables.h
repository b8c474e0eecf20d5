/* HotSpot's description of its own structures, read from its memory. */
#pragma once

#include "base/map.h"
#include "base/memory.h"

/* The value of a missing entry. Added to any pointer it gives an address that cannot be read. AArch64 ignores
 * the top byte of an address, hence the second bit. */
#define VM_ABSENT (UINT64_C(1) << 61 | UINT64_C(1) << 54)

struct vm_tables {
	struct map entries;
	size_t entry_count;
	struct vm_table_lookup *recent; /* by where a caller keeps the name, which spares hashing it */
	const char *missing_export;     /* why there are no entries, if that is why */
	struct arena arena;
};

/* `export` gives the address of one of libjvm's exported variables, or 0. */
int vm_tables_read(struct vm_tables *tables, struct memory *memory, uint64_t (*export)(const char *, void *),
                   void *context);
/* `type` is a field's C++ type, or NULL. */
void vm_tables_add(struct vm_tables *tables, const char *name, uint64_t value, const char *type);
void vm_tables_done(struct vm_tables *tables);

/* A field's offset or, if it is static, its address ("Klass::_name"); a type's size ("Klass"); a constant.
 * Names change between versions, so "A::x|B::x" takes the first that exists. */
uint64_t vm_tables_get(const struct vm_tables *tables, const char *names);
/* Whether a field has that C++ type. */
bool vm_tables_has_type(const struct vm_tables *tables, const char *name, const char *type);
bool vm_tables_is_static(const struct vm_tables *tables, const char *name);
