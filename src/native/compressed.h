/* The compressed parts of an ELF file that libelf does not unpack by itself. */
#pragma once

#include "native/elf-file.h"

/* Opens the symbol table that RPM's tools leave in a stripped file, as an ELF file inside its section
 * .gnu_debugdata. Returns -ENOENT if there is none. */
int compressed_open_symbols(const struct elf_file *file, struct elf_file *ret);

/* Unpacks the DWARF sections that give functions and lines, since libdw passes over those that it cannot
 * unpack in silence. Returns NULL, or why one cannot be read. */
const char *compressed_unpack_dwarf(struct elf_file *file);
