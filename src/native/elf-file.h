/* An ELF file of any class and architecture, mapped for reading. A zeroed one is closed. */
#pragma once

#include <gelf.h>

#include "base/vector.h"

#define BUILD_ID_MAX 64

struct elf_file {
	Elf *elf;
	GElf_Ehdr header;
	char build_id[2 * BUILD_ID_MAX + 1]; /* lower-case hex, or empty */
	int fd;
	char *path;             /* where it was found */
	VECTOR(void *) buffers; /* that `elf` points into, and that are freed with it */
};

/* Takes the descriptor. A negative one is passed on as the error. */
int elf_file_open(int fd, const char *path, struct elf_file *ret);
/* The same for a file in memory. Takes the bytes, which are from malloc. */
int elf_file_open_bytes(void *bytes, size_t size, const char *path, struct elf_file *ret);
void elf_file_done(struct elf_file *file);

/* Sections that have no bytes in the file do not count. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *ret_header);
bool elf_file_has_dwarf(const struct elf_file *file);
bool elf_file_has_symtab(const struct elf_file *file);
/* Whether it was made by --only-keep-debug, and so has no code. */
bool elf_file_is_debug_only(const struct elf_file *file);
/* Whether both have their code at the same addresses, as a binary and its debug file do. */
bool elf_file_same_layout(const struct elf_file *a, const struct elf_file *b);
/* The checksum that .gnu_debuglink records. */
uint32_t elf_file_crc(const struct elf_file *file);

/* Leaves the text empty if the id is longer than any linker makes it. */
void build_id_format(const void *id, ssize_t size, char text[static 2 * BUILD_ID_MAX + 1]);
