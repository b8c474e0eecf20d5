/* One ELF file and its debug information: from addresses to functions, files, lines and inlined calls.
 * Addresses are the file's own, as addr2line takes them. Any architecture works. */
#pragma once

#include "base/memory.h"
#include "native/request.h"
#include "native/symbol.h"

struct binary;

/* Finds the binary or its debug file. Returns NULL if there is neither. A match by name alone, and a file
 * passed over for its build id, are noted in the report. */
struct binary *binary_find(const struct binary_request *request);
/* For a file that is already open. Takes the descriptor. Returns NULL if it is not the ELF file asked for. */
struct binary *binary_open(const struct binary_request *request, int fd);
void binary_free(struct binary *binary);
DEFINE_CLEANUP(struct binary *, binary_free)

/* Opens the binary itself, not its debug file, from the same places as binary_find. */
int binary_find_file(const struct binary_request *request);

/* The binary, or its debug file if only that was found. */
const struct elf_file *binary_elf(const struct binary *binary);

/* The function or variable that covers the address, never just the nearest. */
const struct symbol *binary_symbol_at(struct binary *binary, uint64_t address);
const struct symbol *binary_symbol_named(struct binary *binary, const char *name, enum symbol_kind kind);

VECTOR_TYPE(frame_vector, const struct frame *);

/* Appends what `bare`, a frame with a module and an offset, stands for: its inlined calls innermost first,
 * then its function. Whatever is not found stays as in `bare`. The binary may be NULL. */
void binary_describe(struct binary *binary, const struct frame *bare, struct arena *arena,
                     struct frame_vector *frames);
