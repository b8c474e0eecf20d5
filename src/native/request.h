/* Which binary is wanted, and where it may be looked for. */
#pragma once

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
