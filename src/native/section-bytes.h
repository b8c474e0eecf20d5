/* The bytes of a large ELF section of which little is needed at a time. They stay readable throughout, but
 * need not stay resident. */
#pragma once

#include "native/elf-file.h"

struct section_bytes {
	const char *start;
	size_t size;
	char *mapping; /* our own, if there is one. Otherwise the bytes are libelf's */
};

/* Unpacks a compressed section. The size is 0 if it is missing or damaged. The file must outlive the bytes.
 */
struct section_bytes section_bytes_open(const struct elf_file *file, Elf_Scn *section);
void section_bytes_done(struct section_bytes *bytes);

/* Takes the pages that were read out of our resident memory. */
void section_bytes_evict(const struct section_bytes *bytes);
