#include "native/elf-file.h"

#include <elfutils/libdwelf.h>
#include <zlib.h>

#include "base/alloc.h"
#include "base/text.h"

void build_id_format(const void *id, ssize_t size, char text[static 2 * BUILD_ID_MAX + 1])
{
	*text = '\0';
	for (ssize_t i = 0; i < size && size <= BUILD_ID_MAX; i++)
		snprintf(text + 2 * i, 3, "%02x", ((const uint8_t *)id)[i]);
}

static void release(struct elf_file *file)
{
	elf_end(file->elf);
	closep(&file->fd);
	FOREACH (buffer, file->buffers)
		free(*buffer);
	free(file->buffers.items);
	free(file->path);
	*file = (struct elf_file){0};
}

static int finish_opening(struct elf_file file, const char *path, struct elf_file *ret)
{
	if (elf_kind(file.elf) != ELF_K_ELF || !gelf_getehdr(file.elf, &file.header)) {
		release(&file);
		return -ENOEXEC;
	}

	const void *id = NULL;
	ssize_t size = dwelf_elf_gnu_build_id(file.elf, &id);
	build_id_format(id, size, file.build_id);
	file.path = xstrdup(path);
	*ret = file;
	return 0;
}

int elf_file_open(int fd, const char *path, struct elf_file *ret)
{
	if (fd < 0)
		return fd;
	elf_version(EV_CURRENT);
	struct elf_file file = {.fd = fd, .elf = elf_begin(fd, ELF_C_READ_MMAP, NULL)};
	return finish_opening(file, path, ret);
}

int elf_file_open_bytes(void *bytes, size_t size, const char *path, struct elf_file *ret)
{
	elf_version(EV_CURRENT);
	struct elf_file file = {.fd = -1, .elf = elf_memory(bytes, size)};
	VECTOR_ADD(&file.buffers, bytes);
	return finish_opening(file, path, ret);
}

void elf_file_done(struct elf_file *file)
{
	if (file->elf)
		release(file);
}

static Elf_Scn *find_section(const struct elf_file *file, const char *name, GElf_Shdr *ret_header)
{
	size_t names;
	if (!file->elf || elf_getshdrstrndx(file->elf, &names) < 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, ret_header) &&
		    streq(elf_strptr(file->elf, names, ret_header->sh_name), name))
			return section;
	return NULL;
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *ret_header)
{
	Elf_Scn *section = find_section(file, name, ret_header);
	return section && ret_header->sh_type != SHT_NOBITS ? section : NULL;
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
	GElf_Shdr header;
	return elf_file_section(file, ".debug_info", &header) ||
	       elf_file_section(file, ".zdebug_info", &header);
}

bool elf_file_has_symtab(const struct elf_file *file)
{
	GElf_Shdr header;
	return elf_file_section(file, ".symtab", &header);
}

bool elf_file_is_debug_only(const struct elf_file *file)
{
	GElf_Shdr text;
	return find_section(file, ".text", &text) && text.sh_type == SHT_NOBITS;
}

bool elf_file_same_layout(const struct elf_file *a, const struct elf_file *b)
{
	GElf_Shdr first, second;
	return a->header.e_machine == b->header.e_machine && find_section(a, ".text", &first) &&
	       find_section(b, ".text", &second) && first.sh_addr == second.sh_addr &&
	       first.sh_size == second.sh_size;
}

uint32_t elf_file_crc(const struct elf_file *file)
{
	size_t size = 0;
	const char *bytes = elf_rawfile(file->elf, &size);
	return crc32_z(0, (const Bytef *)bytes, size);
}
