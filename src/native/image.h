/* Reads an ELF object as the loader laid it out in the target's memory. */
#pragma once

#include "native/elf-file.h"
#include "native/module.h"

/* More mappings than the segments of one object, and the gaps between them, come to. */
#define MAPPINGS_PER_MODULE 24

/* Fills in the extent, bias, tables and build id of the object whose header is at module->start, where one of
 * `maps` begins. Returns -ENODATA if its program headers are not in memory, as may be in a core. */
int image_read_headers(struct memory *memory, const struct maps *maps, struct arena *arena,
                       struct module *module);
/* The same with the program headers of that file. Returns -ENODATA if it is not the one that was loaded. */
int image_read_headers_from_file(struct memory *memory, int fd, struct arena *arena, struct module *module);
void image_read_exports(struct memory *memory, struct arena *arena, struct module *module);
/* The function that the loader puts into that slot of the linkage table on its first call, or NULL. */
const char *image_import_name(struct memory *memory, struct arena *arena, const struct module *module,
                              uint64_t slot);
/* Whether it imports or exports a symbol whose name ends so. */
bool image_names_symbol(struct memory *memory, const struct module *module, const char *name);

/* For binary_request.object, with a module as its context. */
const char *image_object_to_file(const void *module, const struct elf_file *file);
