#include "native/file-image.h"

/* Whole pages are mapped, so a read may reach past either end of a segment. */
static bool maps_range(const GElf_Phdr *segment, uint64_t address, size_t size)
{
	uint64_t start = segment->p_vaddr - segment->p_vaddr % MEMORY_PAGE;
	uint64_t end = roundup(segment->p_vaddr + segment->p_filesz, MEMORY_PAGE);
	return segment->p_type == PT_LOAD && address >= start && address + size <= end;
}

static int read_image(struct memory *memory, uint64_t address, void *buffer, size_t size)
{
	Elf *elf = ((struct file_image *)memory)->file->elf;
	size_t file_size = 0;
	const char *bytes = elf_rawfile(elf, &file_size);
	struct memory_overlay file = memory_overlay(NULL, 0, bytes, file_size);
	GElf_Phdr segment;
	for (int i = 0; bytes && gelf_getphdr(elf, i, &segment); i++)
		if (maps_range(&segment, address, size))
			return memory_read(&file.memory, segment.p_offset + address - segment.p_vaddr, buffer,
			                   size);
	return -EFAULT;
}

struct file_image file_image_of(const struct elf_file *file)
{
	struct file_image image = {{read_image}, file};
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD)
			image.end = MAX(image.end, segment.p_vaddr + segment.p_memsz);
		else if (segment.p_type == PT_GNU_EH_FRAME)
			image.eh_frame_hdr = segment.p_vaddr;
	}
	return image;
}
