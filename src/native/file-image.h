/* An ELF file as memory, laid out as the loader would at the file's own addresses. */
#pragma once

#include "base/memory.h"
#include "native/elf-file.h"

struct file_image {
	struct memory memory;
	const struct elf_file *file;
	uint64_t end, eh_frame_hdr; /* the second is 0 if it has no unwind tables */
};

struct file_image file_image_of(const struct elf_file *file);
