#include "native/compressed.h"

#include <lzma.h>
#include <zstd.h>

#include "base/alloc.h"
#include "base/text.h"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

/* libjvm's table has 4 MiB, and the strongest preset of xz takes 65 MiB to unpack. */
#define SYMBOLS_SIZE_MAX (128 * MIB)
#define XZ_MEMORY_MAX (128 * MIB)

/* Returns NULL if the data is damaged or too large. */
static void *unpack_xz(const Elf_Data *packed, size_t *ret_size)
{
	_cleanup_(lzma_end) lzma_stream stream = {.next_in = packed->d_buf, .avail_in = packed->d_size};
	_cleanup_(freep) uint8_t *bytes = NULL;
	lzma_ret result = lzma_stream_decoder(&stream, XZ_MEMORY_MAX, 0);
	for (size_t room = 64 * KIB; result == LZMA_OK && room <= SYMBOLS_SIZE_MAX; room *= 2) {
		bytes = xreallocarray(bytes, room, 1);
		stream.next_out = bytes + stream.total_out;
		stream.avail_out = room - stream.total_out;
		result = lzma_code(&stream, LZMA_FINISH);
	}
	*ret_size = stream.total_out;
	return result == LZMA_STREAM_END ? TAKE_PTR(bytes) : NULL;
}

int compressed_open_symbols(const struct elf_file *file, struct elf_file *ret)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file_section(file, ".gnu_debugdata", &header);
	if (!section)
		return -ENOENT;
	size_t size;
	const Elf_Data *packed = elf_rawdata(section, NULL);
	void *bytes = packed ? unpack_xz(packed, &size) : NULL;
	return bytes ? elf_file_open_bytes(bytes, size, file->path, ret) : -EBADMSG;
}

/* libelf has this only from 0.189, and only if it was built so. It hands out the same Elf_Data each time, so
 * libdw finds the unpacked bytes there: older releases ask for `data`, newer ones for `raw`. */
static const char *unpack_zstd(struct elf_file *file, Elf_Scn *section, GElf_Shdr *header, size_t size)
{
	Elf_Data *data = elf_getdata(section, NULL), *raw = elf_rawdata(section, NULL);
	if (!data || !raw)
		return elf_errmsg(-1);
	size_t start = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
	/* The size is the file's claim, and no reason to give up the whole report. */
	void *bytes = malloc(MAX(size, 1));
	if (!bytes)
		return "a compressed section is too large";
	VECTOR_ADD(&file->buffers, bytes);
	if (ZSTD_decompress(bytes, size, (const char *)data->d_buf + start, data->d_size - start) != size)
		return "a section that is compressed with zstd is damaged";

	header->sh_flags &= ~SHF_COMPRESSED;
	header->sh_size = size;
	if (!gelf_update_shdr(section, header))
		return elf_errmsg(-1);
	data->d_buf = raw->d_buf = bytes;
	data->d_size = raw->d_size = size;
	data->d_type = raw->d_type = ELF_T_BYTE;
	return NULL;
}

static const char *unpack_section(struct elf_file *file, Elf_Scn *section, GElf_Shdr *header)
{
	GElf_Chdr packing;
	if (!gelf_getchdr(section, &packing))
		return elf_errmsg(-1);
	if (packing.ch_type == ELFCOMPRESS_ZSTD)
		return unpack_zstd(file, section, header, packing.ch_size);
	return elf_compress(section, 0, 0) < 0 ? elf_errmsg(-1) : NULL;
}

/* They tell of variables, macros and unwinding, or are indexes. libdw would unpack them all the same. */
static bool is_unused_section(const char *name)
{
	return equals_any(name, STRINGS(".debug_loc", ".debug_loclists", ".debug_macro", ".debug_macinfo",
	                                ".debug_frame", ".debug_aranges", ".debug_names", ".debug_pubnames",
	                                ".debug_pubtypes", ".debug_gnu_pubnames", ".debug_gnu_pubtypes"));
}

static const char *hide_section(Elf_Scn *section, GElf_Shdr *header)
{
	header->sh_type = SHT_NOBITS;
	return gelf_update_shdr(section, header) ? NULL : elf_errmsg(-1);
}

const char *compressed_unpack_dwarf(struct elf_file *file)
{
	size_t names;
	if (elf_getshdrstrndx(file->elf, &names) < 0)
		return elf_errmsg(-1);
	const char *failure = NULL;
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; !failure && (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED) ||
		    header.sh_type == SHT_NOBITS)
			continue;
		const char *name = elf_strptr(file->elf, names, header.sh_name);
		if (starts_with(name, ".debug_"))
			failure = is_unused_section(name) ? hide_section(section, &header)
			                                  : unpack_section(file, section, &header);
	}
	return failure;
}
