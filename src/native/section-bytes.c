#include "native/section-bytes.h"

#include <sys/mman.h>

/* A smaller section is not worth the system calls. */
#define EVICTED_SIZE_MIN (256 * KIB)

static size_t mapping_size(const struct section_bytes *bytes)
{
	return bytes->start + bytes->size - bytes->mapping;
}

/* libelf does not say whether its bytes are mapped or copied, and to evict a copy would erase it. */
static void map_again(struct section_bytes *bytes, int fd, uint64_t offset)
{
	size_t slack = offset % getpagesize();
	char *mapping = mmap(NULL, slack + bytes->size, PROT_READ, MAP_PRIVATE, fd, (off_t)(offset - slack));
	if (mapping != MAP_FAILED)
		*bytes = (struct section_bytes){mapping + slack, bytes->size, mapping};
}

/* Whether libelf has neither unpacked, converted nor aligned it. */
static bool is_as_in_file(const struct elf_file *file, const GElf_Shdr *header, const Elf_Data *data)
{
	const char *whole = elf_rawfile(file->elf, NULL);
	return whole && (uintptr_t)data->d_buf - (uintptr_t)whole == header->sh_offset;
}

struct section_bytes section_bytes_open(const struct elf_file *file, Elf_Scn *section)
{
	GElf_Shdr header;
	if (!section || !gelf_getshdr(section, &header) ||
	    (header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0))
		return (struct section_bytes){0};
	const Elf_Data *data = elf_getdata(section, NULL);
	if (!data || !data->d_buf)
		return (struct section_bytes){0};

	struct section_bytes bytes = {data->d_buf, data->d_size};
	if (file->fd >= 0 && bytes.size >= EVICTED_SIZE_MIN && is_as_in_file(file, &header, data))
		map_again(&bytes, file->fd, header.sh_offset);
	return bytes;
}

void section_bytes_done(struct section_bytes *bytes)
{
	if (bytes->mapping)
		munmap(bytes->mapping, mapping_size(bytes));
	*bytes = (struct section_bytes){0};
}

void section_bytes_evict(const struct section_bytes *bytes)
{
	if (bytes->mapping)
		madvise(bytes->mapping, mapping_size(bytes), MADV_DONTNEED);
}
