#include "native/binary.h"

#include <elfutils/libdwelf.h>

#include "base/log.h"
#include "base/map.h"
#include "base/text.h"
#include "base/utf8.h"
#include "model/origin.h"
#include "native/compressed.h"
#include "native/file-search.h"
#include "native/source-map.h"
#include "native/symbol-table.h"

/* In the order of look-up. With exported names first, a function has one name whether or not its debug
 * file is installed, and that file is not looked for until it is needed. */
enum table {
	TABLE_EXPORTED,
	TABLE_OWN,
	TABLE_EMBEDDED,
	TABLE_DEBUG,
	TABLE_COUNT,
};

struct binary {
	struct binary_request request;
	struct elf_file file, embedded_file, debug_file, shared_file;
	struct symbol_table tables[TABLE_COUNT];
	struct map symbols_by_address;
	Dwarf *dwarf, *shared_dwarf;
	struct source_map *sources;
	bool embedded_file_sought, debug_file_sought, sources_sought;
	struct arena arena;
};

static struct binary *binary_new(const struct binary_request *request, struct elf_file file)
{
	struct binary *binary = xcalloc(1, sizeof(*binary));
	binary->request = *request;
	binary->request.path = arena_strdup(&binary->arena, request->path);
	binary->request.build_id = arena_strdup(&binary->arena, request->build_id);
	binary->file = file;
	symbol_table_init(&binary->tables[TABLE_EXPORTED], &file, ".dynsym");
	symbol_table_init(&binary->tables[TABLE_OWN], &file, ".symtab");
	return binary;
}

void binary_free(struct binary *binary)
{
	if (!binary)
		return;
	if (binary->sources)
		source_map_free(binary->sources);
	dwarf_end(binary->dwarf);
	dwarf_end(binary->shared_dwarf);
	for (size_t i = 0; i < TABLE_COUNT; i++)
		symbol_table_done(&binary->tables[i]);
	elf_file_done(&binary->file);
	elf_file_done(&binary->embedded_file);
	elf_file_done(&binary->debug_file);
	elf_file_done(&binary->shared_file);
	map_done(&binary->symbols_by_address);
	arena_done(&binary->arena);
	free(binary);
}

static const struct elf_file *debug_file(struct binary *binary)
{
	if (!TAKE(binary->debug_file_sought, true) && !elf_file_has_dwarf(&binary->file) &&
	    search_debug_file(&binary->request, &binary->file, &binary->debug_file))
		symbol_table_init(&binary->tables[TABLE_DEBUG], &binary->debug_file, ".symtab");
	return &binary->debug_file;
}

struct binary *binary_find(const struct binary_request *request)
{
	struct elf_file file;
	bool found = search_binary(request, &file);
	_cleanup_(binary_freep) struct binary *binary = binary_new(request, file);
	if (!found && !debug_file(binary)->elf)
		return NULL;
	if (!request->build_id)
		report_warn(request->report, "%s was matched by name alone, with no build id to check",
		            binary_elf(binary)->path);
	return TAKE_PTR(binary);
}

struct binary *binary_open(const struct binary_request *request, int fd)
{
	struct elf_file file;
	if (elf_file_open(fd, request->path, &file) < 0)
		return NULL;
	if (!request->build_id || streq(request->build_id, file.build_id))
		return binary_new(request, file);
	elf_file_done(&file);
	return NULL;
}

int binary_find_file(const struct binary_request *request)
{
	_cleanup_(elf_file_done) struct elf_file file = {0};
	return search_binary(request, &file) ? TAKE_FD(file.fd) : -ENOENT;
}

const struct elf_file *binary_elf(const struct binary *binary)
{
	return binary->file.elf ? &binary->file : &binary->debug_file;
}

static void read_embedded_table(struct binary *binary)
{
	int r = compressed_open_symbols(&binary->file, &binary->embedded_file);
	if (r >= 0)
		symbol_table_init(&binary->tables[TABLE_EMBEDDED], &binary->embedded_file, ".symtab");
	else if (r != -ENOENT)
		report_warn(binary->request.report,
		            "cannot read the names in %s: its .gnu_debugdata is damaged or too large",
		            binary->file.path);
}

static struct symbol_table *table_of(struct binary *binary, enum table table)
{
	if (table == TABLE_EMBEDDED && !TAKE(binary->embedded_file_sought, true))
		read_embedded_table(binary);
	if (table == TABLE_DEBUG)
		debug_file(binary);
	return &binary->tables[table];
}

const struct symbol *binary_symbol_at(struct binary *binary, uint64_t address)
{
	if (!binary)
		return NULL;
	const struct symbol **symbol;
	if (!MAP_RECALL(&binary->symbols_by_address, address, symbol))
		for (enum table table = 0; !*symbol && table < TABLE_COUNT; table++)
			*symbol = symbol_table_at(table_of(binary, table), address, &binary->arena);
	return *symbol;
}

const struct symbol *binary_symbol_named(struct binary *binary, const char *name, enum symbol_kind kind)
{
	const struct symbol *symbol = NULL;
	for (enum table table = 0; binary && !symbol && table < TABLE_COUNT; table++)
		symbol = symbol_table_named(table_of(binary, table), name, kind, &binary->arena);
	return symbol;
}

static Dwarf *open_dwarf(struct binary *binary, struct elf_file *file)
{
	const char *failure = compressed_unpack_dwarf(file);
	Dwarf *dwarf = failure ? NULL : dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	if (!dwarf)
		report_warn(binary->request.report, "cannot read the source lines in %s: %s", file->path,
		            failure ?: dwarf_errmsg(-1));
	return dwarf;
}

/* Left to itself, libdw would open whatever path the file names. */
static bool attach_shared_dwarf(struct binary *binary, const struct elf_file *file)
{
	const char *name;
	const void *id;
	ssize_t id_size = dwelf_dwarf_gnu_debugaltlink(binary->dwarf, &name, &id);
	if (id_size <= 0)
		return id_size == 0;

	char build_id[2 * BUILD_ID_MAX + 1];
	build_id_format(id, id_size, build_id);
	if (search_shared_debug_file(&binary->request, file, name, build_id, &binary->shared_file))
		binary->shared_dwarf = open_dwarf(binary, &binary->shared_file);
	const char *further_name;
	if (!binary->shared_dwarf || dwelf_dwarf_gnu_debugaltlink(binary->shared_dwarf, &further_name, &id)) {
		report_warn(binary->request.report,
		            "%s gives no source lines without %s, which was not found", file->path, name);
		return false;
	}
	dwarf_setalt(binary->dwarf, binary->shared_dwarf);
	return true;
}

static struct source_map *sources_of(struct binary *binary)
{
	if (TAKE(binary->sources_sought, true))
		return binary->sources;
	const char *path = binary->request.path;
	if (!binary->request.options->runtime_lines &&
	    (module_origin(path) == ORIGIN_VM || module_is_libc(path))) {
		log_debug("%s: source lines for it are looked for only with --runtime-lines", path);
		return NULL;
	}

	struct elf_file *file = debug_file(binary)->elf ? &binary->debug_file : &binary->file;
	if (!elf_file_has_dwarf(file)) {
		log_debug("%s: neither it nor a debug file has source lines", path);
		return NULL;
	}
	binary->dwarf = open_dwarf(binary, file);
	if (binary->dwarf && attach_shared_dwarf(binary, file))
		binary->sources = source_map_new(binary->dwarf);
	return binary->sources;
}

static struct frame *frame_at(const struct frame *bare, const struct source_place *place, struct arena *arena)
{
	struct frame *frame = arena_copy(arena, bare, 1, sizeof(*bare));
	if (place->path) {
		frame->file = utf8_repair_string(arena, path_basename(place->path));
		frame->line = MAX(place->line, 0);
	}
	return frame;
}

static const struct frame *inlined_frame(const struct frame *bare, const struct source_place *place,
                                         struct arena *arena)
{
	struct frame *frame = frame_at(bare, place, arena);
	frame->function = place->function;
	frame->inlined = true;
	frame->signal_return = false;
	if (frame->origin == ORIGIN_APPLICATION && contains(place->path, "/include/") &&
	    contains(place->path, "/c++/"))
		frame->origin = ORIGIN_SYSTEM;
	return frame;
}

void binary_describe(struct binary *binary, const struct frame *bare, struct arena *arena,
                     struct frame_vector *frames)
{
	uint64_t address = bare->offset - bare->return_address;
	_cleanup_(vector_done) struct source_places places = {0};
	if (binary && sources_of(binary))
		source_map_lookup(binary->sources, address, arena, &places);

	struct source_place outermost =
		places.count ? places.items[--places.count] : (struct source_place){0};
	FOREACH (place, places)
		VECTOR_ADD(frames, inlined_frame(bare, place, arena));

	struct frame *frame = frame_at(bare, &outermost, arena);
	const struct symbol *symbol = binary_symbol_at(binary, address);
	if (symbol)
		frame->function = demangle(arena, symbol->name);
	else if (outermost.function)
		frame->function = outermost.function;
	VECTOR_ADD(frames, frame);
}
