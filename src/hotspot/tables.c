#include "hotspot/tables.h"

#include "base/hash.h"

#define ENTRIES_MAX 20000
#define NAME_SIZE 128
#define RECENT_SLOTS 251

struct vm_table_entry {
	uint64_t value, type_hash;
	bool is_static;
};

struct vm_table_lookup {
	const struct vm_table_entry *entry; /* NULL if there is none */
	size_t entry_count;                 /* that the tables had then */
	char names[NAME_SIZE];
};

struct reader {
	struct vm_tables *tables;
	struct memory *memory;
	uint64_t (*export)(const char *, void *);
	void *context;
};

/* The value of gHotSpotVM<table><suffix>. */
static uint64_t exported(const struct reader *reader, const char *table, const char *suffix)
{
	char name[NAME_SIZE];
	snprintf(name, sizeof(name), "gHotSpotVM%s%s", table, suffix);
	uint64_t address = reader->export(name, reader->context);
	if (!address && !reader->tables->missing_export)
		reader->tables->missing_export = arena_strdup(&reader->tables->arena, name);
	return memory_u64(reader->memory, address);
}

static bool read_name(const struct reader *reader, uint64_t slot, char name[static NAME_SIZE])
{
	return memory_string(reader->memory, memory_u64(reader->memory, slot), name, NAME_SIZE) > 0;
}

static struct vm_table_entry *add_entry(struct vm_tables *tables, const char *name, uint64_t value,
                                        const char *type)
{
	struct vm_table_entry *entry;
	MAP_RECALL(&tables->entries, hash_bytes(HASH_START, name, strlen(name)), entry);
	*entry = (struct vm_table_entry){value, hash_string(HASH_START, type)};
	if (!tables->entry_count++)
		tables->recent = arena_alloc(&tables->arena, RECENT_SLOTS, sizeof(*tables->recent));
	return entry;
}

void vm_tables_add(struct vm_tables *tables, const char *name, uint64_t value, const char *type)
{
	add_entry(tables, name, value, type);
}

static size_t read_fields(const struct reader *reader)
{
	uint64_t at = exported(reader, "Struct", "s"),
		 stride = exported(reader, "Struct", "EntryArrayStride");
	uint64_t owner_at = exported(reader, "Struct", "EntryTypeNameOffset");
	uint64_t field_at = exported(reader, "Struct", "EntryFieldNameOffset");
	uint64_t type_at = exported(reader, "Struct", "EntryTypeStringOffset");
	uint64_t static_at = exported(reader, "Struct", "EntryIsStaticOffset");
	uint64_t offset_at = exported(reader, "Struct", "EntryOffsetOffset");
	uint64_t address_at = exported(reader, "Struct", "EntryAddressOffset");

	if (reader->tables->missing_export)
		return 0;

	size_t count = 0;
	char owner[NAME_SIZE], field[NAME_SIZE], type[NAME_SIZE], name[2 * NAME_SIZE + 2];
	for (; stride && count < ENTRIES_MAX && read_name(reader, at + owner_at, owner);
	     count++, at += stride) {
		read_name(reader, at + field_at, field);
		read_name(reader, at + type_at, type);
		snprintf(name, sizeof(name), "%s::%s", owner, field);
		bool is_static = memory_u32(reader->memory, at + static_at);
		uint64_t value = memory_u64(reader->memory, at + (is_static ? address_at : offset_at));
		add_entry(reader->tables, name, value, type)->is_static = is_static;
	}
	return count;
}

static void read_values(const struct reader *reader, const char *table, const char *name_member,
                        const char *value_member, size_t value_size)
{
	uint64_t at = exported(reader, table, "s"), stride = exported(reader, table, "EntryArrayStride");
	uint64_t name_at = exported(reader, table, name_member),
		 value_at = exported(reader, table, value_member);
	/* Each entry that is wanted from it will be missed by name. */
	if (TAKE(reader->tables->missing_export, NULL))
		return;

	char name[NAME_SIZE];
	for (size_t i = 0; stride && i < ENTRIES_MAX && read_name(reader, at + name_at, name);
	     i++, at += stride)
		vm_tables_add(reader->tables, name, memory_number(reader->memory, at + value_at, value_size),
		              NULL);
}

int vm_tables_read(struct vm_tables *tables, struct memory *memory, uint64_t (*export)(const char *, void *),
                   void *context)
{
	const struct reader reader = {tables, memory, export, context};
	if (!read_fields(&reader))
		return -ENODATA;
	read_values(&reader, "Type", "EntryTypeNameOffset", "EntrySizeOffset", 8);
	read_values(&reader, "IntConstant", "EntryNameOffset", "EntryValueOffset", 4);
	read_values(&reader, "LongConstant", "EntryNameOffset", "EntryValueOffset", 8);
	return 0;
}

void vm_tables_done(struct vm_tables *tables)
{
	map_done(&tables->entries);
	arena_done(&tables->arena);
	tables->recent = NULL;
	tables->entry_count = 0;
}

static const struct vm_table_entry *find_by_hash(const struct vm_tables *tables, const char *names)
{
	for (;;) {
		const char *end = strchrnul(names, '|');
		const struct vm_table_entry *entry =
			map_get(&tables->entries, hash_bytes(HASH_START, names, end - names));
		if (entry || !*end)
			return entry;
		names = end + 1;
	}
}

static const struct vm_table_entry *find_entry(const struct vm_tables *tables, const char *names)
{
	if (!tables->recent)
		return NULL;
	struct vm_table_lookup *lookup = &tables->recent[(uintptr_t)names % RECENT_SLOTS];
	if (lookup->entry_count != tables->entry_count || strcmp(lookup->names, names) != 0) {
		bool fits = memccpy(lookup->names, names, '\0', sizeof(lookup->names));
		lookup->entry_count = fits ? tables->entry_count : 0;
		lookup->entry = find_by_hash(tables, names);
	}
	return lookup->entry;
}

uint64_t vm_tables_get(const struct vm_tables *tables, const char *names)
{
	const struct vm_table_entry *entry = find_entry(tables, names);
	return entry ? entry->value : VM_ABSENT;
}

bool vm_tables_has_type(const struct vm_tables *tables, const char *name, const char *type)
{
	const struct vm_table_entry *entry = find_entry(tables, name);
	return entry && entry->type_hash == hash_string(HASH_START, type);
}

bool vm_tables_is_static(const struct vm_tables *tables, const char *name)
{
	const struct vm_table_entry *entry = find_entry(tables, name);
	return entry && entry->is_static;
}
