/* One ELF file and its debug information: from addresses to functions, files, lines and inlined calls.
 * Addresses are the file's own, as addr2line takes them. Any architecture works. */
#pragma once

#include "base/memory.h"
#include "model/report.h"
#include "proc/view.h"

/* Where binaries and debug files are looked for, beyond their own paths and /usr/lib/debug. */
struct symbol_options {
	VECTOR(const char *) debug_dirs; /* searched by build id, then by name at any depth */
	const char *sysroot;             /* stands in for / */
	bool debuginfod;                 /* ask the servers in $DEBUGINFOD_URLS */
	bool runtime_lines;              /* read the DWARF of libjvm and libc too, which is slow */
	bool no_files;                   /* use exported symbols in memory and open no file */
};

struct elf_file;

/* What a request points to, apart from its strings, must outlive the binary. */
struct binary_request {
	const char *path;     /* as the target knew it; a bare name will do */
	const char *build_id; /* lower-case hex. If given, a file with another id is not used */
	const struct symbol_options *options;
	const struct view *view; /* of a live target; NULL reads files with our own rights */
	struct report *report;   /* takes the warnings, and its arena the frames */
	/* Optional, for want of a build id: says why a file with the right name is the wrong one, or NULL. */
	const char *(*object)(const void *context, const struct elf_file *file);
	const void *context;
};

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

struct symbol {
	const char *name; /* mangled */
	uint64_t address, size;
};

/* The function or variable that covers the address, never just the nearest. */
const struct symbol *binary_symbol_at(struct binary *binary, uint64_t address);
const struct symbol *binary_symbol_named(struct binary *binary, const char *name);

VECTOR_TYPE(frame_vector, const struct frame *);

/* Appends what `bare`, a frame with a module and an offset, stands for: its inlined calls innermost first,
 * then its function. Whatever is not found stays as in `bare`. The binary may be NULL. */
void binary_describe(struct binary *binary, const struct frame *bare, struct arena *arena,
                     struct frame_vector *frames);

/* C++ and Rust names made readable. Any name loses suffixes such as ".cold" and becomes valid UTF-8. */
const char *demangle(struct arena *arena, const char *name);
