#include "native/image.h"

#include "base/text.h"

#define PROGRAM_HEADERS_MAX 64
/* So much of its start tells a file from any other build, and every core has it. */
#define IDENTITY_SIZE (4 * KIB)
#define EXPORTS_MAX (1024 * KIB)
#define NAME_LENGTH_MAX (2 * KIB)
#define STRINGS_MAX (128 * MIB)

static const char *read_build_id(struct memory *memory, struct arena *arena, uint64_t at,
                                 const Elf64_Phdr *segment)
{
	uint64_t align = segment->p_align == 8 ? 8 : 4, end = at + MIN(segment->p_memsz, 4 * KIB);
	Elf64_Nhdr note;
	while (at + sizeof(note) <= end && memory_read(memory, at, &note, sizeof(note)) >= 0) {
		uint64_t content = roundup(at + sizeof(note) + note.n_namesz, align);
		char owner[4];
		uint8_t id[BUILD_ID_MAX];
		if (note.n_type == NT_GNU_BUILD_ID && note.n_descsz && note.n_descsz <= sizeof(id) &&
		    memory_read(memory, at + sizeof(note), owner, sizeof(owner)) >= 0 &&
		    memcmp(owner, "GNU", sizeof(owner)) == 0 &&
		    memory_read(memory, content, id, note.n_descsz) >= 0) {
			char *text = arena_alloc(arena, note.n_descsz + 1, 2);
			for (size_t i = 0; i < note.n_descsz; i++)
				snprintf(text + 2 * i, 3, "%02x", id[i]);
			return text;
		}
		at = roundup(content + note.n_descsz, align);
	}
	return NULL;
}

static bool read_elf_header(struct memory *memory, const struct module *module, Elf64_Ehdr *ret)
{
	return memory_read(memory, module->start, ret, sizeof(*ret)) >= 0 &&
	       memcmp(ret->e_ident, ELFMAG, SELFMAG) == 0 && ret->e_ident[EI_CLASS] == ELFCLASS64 &&
	       ret->e_phnum && ret->e_phnum <= PROGRAM_HEADERS_MAX;
}

static int take_segments(struct memory *memory, struct arena *arena, struct module *module,
                         const Elf64_Phdr *segments, size_t count)
{
	const Elf64_Phdr *end = segments + count;
	for (const Elf64_Phdr *segment = segments; segment < end; segment++) {
		if (segment->p_type != PT_LOAD)
			continue;
		if (!module->end)
			module->bias = module->start - (segment->p_vaddr - segment->p_offset);
		module->end = MAX(module->end, module->bias + segment->p_vaddr + segment->p_memsz);
		if (segment->p_flags & PF_W && !module->constants_end)
			module->constants_end = module->bias + segment->p_vaddr;
	}
	for (const Elf64_Phdr *segment = segments; segment < end; segment++) {
		uint64_t address = module->bias + segment->p_vaddr;
		if (segment->p_type == PT_GNU_EH_FRAME)
			module->eh_frame_hdr = address;
		else if (segment->p_type == PT_DYNAMIC)
			module->dynamic = address;
		else if (segment->p_type == PT_GNU_RELRO)
			module->constants_end = address + segment->p_memsz;
		else if (segment->p_type == PT_NOTE && !module->build_id)
			module->build_id = read_build_id(memory, arena, address, segment);
	}
	return module->end > module->start ? 0 : -ENOEXEC;
}

static bool has_load(const Elf64_Phdr *segments, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (segments[i].p_type == PT_LOAD)
			return true;
	return false;
}

/* Tools such as patchelf move the table to the end of the file, which is not mapped at its distance from the
 * start. Several mappings may show its page, and in the one before the zeroed variables it may be wiped. */
int image_read_headers(struct memory *memory, const struct maps *maps, struct arena *arena,
                       struct module *module)
{
	Elf64_Ehdr header;
	if (!read_elf_header(memory, module, &header))
		return -ENOEXEC;

	Elf64_Phdr segments[PROGRAM_HEADERS_MAX];
	size_t size = header.e_phnum * sizeof(*segments);
	const struct mapping *first = maps_find(maps, module->start);
	size_t left = maps->mappings.items + maps->mappings.count - first;
	for (const struct mapping *mapping = first; mapping < first + MIN(left, MAPPINGS_PER_MODULE);
	     mapping++) {
		uint64_t offset = header.e_phoff - mapping->file_offset;
		if (streq(mapping->path, first->path) && offset < mapping->end - mapping->start &&
		    memory_read(memory, mapping->start + offset, segments, size) >= 0 &&
		    has_load(segments, header.e_phnum))
			return take_segments(memory, arena, module, segments, header.e_phnum);
	}
	return -ENODATA;
}

int image_read_headers_from_file(struct memory *memory, int fd, struct arena *arena, struct module *module)
{
	Elf64_Ehdr header;
	char loaded[IDENTITY_SIZE], stored[IDENTITY_SIZE];
	if (!read_elf_header(memory, module, &header) ||
	    memory_read(memory, module->start, loaded, sizeof(loaded)) < 0 ||
	    pread(fd, stored, sizeof(stored), 0) != sizeof(stored) ||
	    memcmp(loaded, stored, sizeof(loaded)) != 0)
		return -ENODATA;

	Elf64_Phdr segments[PROGRAM_HEADERS_MAX];
	ssize_t size = header.e_phnum * (ssize_t)sizeof(*segments);
	if (pread(fd, segments, size, (off_t)header.e_phoff) != size)
		return -ENODATA;
	return take_segments(memory, arena, module, segments, header.e_phnum);
}

const char *image_object_to_file(const void *module, const struct elf_file *file)
{
	const struct module *loaded = module;
	GElf_Phdr segment;
	bool same = true;
	uint64_t end = 0;
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		uint64_t address = loaded->bias + segment.p_vaddr;
		if (segment.p_type == PT_LOAD)
			end = MAX(end, address + segment.p_memsz);
		else if (segment.p_type == PT_GNU_EH_FRAME)
			same &= address == loaded->eh_frame_hdr;
		else if (segment.p_type == PT_DYNAMIC)
			same &= address == loaded->dynamic;
	}
	return same && end == loaded->end ? NULL : "it is another build than the one that was loaded";
}

struct dynamic_tables {
	uint64_t symbols, strings, strings_size, hash, gnu_hash, imports, imports_size;
};

static struct dynamic_tables read_dynamic(struct memory *memory, const struct module *module)
{
	struct dynamic_tables tables = {0};
	Elf64_Dyn entry;
	for (size_t i = 0; module->dynamic && i < 4 * KIB; i++) {
		if (memory_read(memory, module->dynamic + i * sizeof(entry), &entry, sizeof(entry)) < 0 ||
		    !entry.d_tag)
			break;
		/* glibc relocates these in place. musl does not, nor does anything in the vDSO. */
		uint64_t address = entry.d_un.d_ptr + (entry.d_un.d_ptr < module->start ? module->bias : 0);
		if (entry.d_tag == DT_SYMTAB)
			tables.symbols = address;
		else if (entry.d_tag == DT_STRTAB)
			tables.strings = address;
		else if (entry.d_tag == DT_STRSZ)
			tables.strings_size = entry.d_un.d_val;
		else if (entry.d_tag == DT_HASH)
			tables.hash = address;
		else if (entry.d_tag == DT_GNU_HASH)
			tables.gnu_hash = address;
		else if (entry.d_tag == DT_JMPREL)
			tables.imports = address;
		else if (entry.d_tag == DT_PLTRELSZ)
			tables.imports_size = entry.d_un.d_val;
	}
	return tables;
}

/* Only the hash tables tell how many symbols there are. In GNU's, the last is at the end of the last chain.
 */
static size_t count_symbols(struct memory *memory, const struct dynamic_tables *tables)
{
	if (tables->hash)
		return memory_u32(memory, tables->hash + 4);

	struct {
		uint32_t buckets, first_hashed, filter_words, shift;
	} header;
	if (memory_read(memory, tables->gnu_hash, &header, sizeof(header)) < 0 ||
	    header.buckets > EXPORTS_MAX)
		return 0;
	uint64_t buckets = tables->gnu_hash + sizeof(header) + UINT64_C(8) * header.filter_words;
	uint64_t chains = buckets + UINT64_C(4) * header.buckets, last = 0;
	uint32_t word;
	for (uint64_t at = buckets; at < chains; at += sizeof(word)) {
		if (memory_read(memory, at, &word, sizeof(word)) < 0)
			return 0;
		last = MAX(last, word);
	}
	for (; last >= header.first_hashed && last < EXPORTS_MAX; last++) {
		if (memory_read(memory, chains + 4 * (last - header.first_hashed), &word, sizeof(word)) < 0)
			return 0;
		if (word & 1)
			return last + 1;
	}
	return 0;
}

/* Asked first, so that a damaged size costs no memory. */
static bool end_is_mapped(struct memory *memory, uint64_t start, uint64_t size)
{
	return memory_read(memory, start + size - 1, &(char){0}, 1) >= 0;
}

void image_read_exports(struct memory *memory, struct arena *arena, struct module *module)
{
	struct dynamic_tables tables = read_dynamic(memory, module);
	size_t count = count_symbols(memory, &tables);
	if (!count || count > EXPORTS_MAX || tables.strings_size > STRINGS_MAX ||
	    !end_is_mapped(memory, tables.strings, tables.strings_size) ||
	    !end_is_mapped(memory, tables.symbols, count * sizeof(Elf64_Sym)))
		return;

	char *strings = arena_alloc(arena, tables.strings_size + 1, 1);
	_cleanup_(freep) Elf64_Sym *symbols = xcalloc(count, sizeof(*symbols));
	if (memory_read(memory, tables.strings, strings, tables.strings_size) < 0 ||
	    memory_read(memory, tables.symbols, symbols, count * sizeof(*symbols)) < 0)
		return;
	for (const Elf64_Sym *symbol = symbols; symbol < symbols + count; symbol++) {
		int type = ELF64_ST_TYPE(symbol->st_info);
		if ((type == STT_FUNC || type == STT_OBJECT) && symbol->st_shndx != SHN_UNDEF &&
		    symbol->st_name < tables.strings_size)
			VECTOR_ADD(&module->exports, (struct symbol){strings + symbol->st_name,
			                                             symbol->st_value, symbol->st_size});
	}
}

const char *image_import_name(struct memory *memory, struct arena *arena, const struct module *module,
                              uint64_t slot)
{
	struct dynamic_tables tables = read_dynamic(memory, module);
	Elf64_Rela import;
	for (size_t i = 0; i < MIN(tables.imports_size / sizeof(import), EXPORTS_MAX); i++) {
		if (memory_read(memory, tables.imports + i * sizeof(import), &import, sizeof(import)) < 0)
			break;
		if (module->bias + import.r_offset != slot)
			continue;
		uint64_t symbol = tables.symbols + ELF64_R_SYM(import.r_info) * sizeof(Elf64_Sym);
		char name[NAME_LENGTH_MAX];
		bool is_named = memory_string(memory, tables.strings + memory_u32(memory, symbol), name,
		                              sizeof(name)) > 0;
		return is_named ? arena_strdup(arena, name) : NULL;
	}
	return NULL;
}

bool image_names_symbol(struct memory *memory, const struct module *module, const char *name)
{
	struct dynamic_tables tables = read_dynamic(memory, module);
	if (tables.strings_size > STRINGS_MAX || !end_is_mapped(memory, tables.strings, tables.strings_size))
		return false;
	_cleanup_(freep) char *strings = xcalloc(tables.strings_size + 1, 1);
	return memory_read(memory, tables.strings, strings, tables.strings_size) >= 0 &&
	       memmem(strings, tables.strings_size, name, strlen(name) + 1);
}
