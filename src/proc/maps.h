/* A process's address space, from /proc/PID/maps or a core file. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"

struct mapping {
	uint64_t start, end, file_offset;
	uint64_t device, inode;
	const char *path; /* NULL if anonymous; may be "[vdso]" and the like */
	bool readable, executable, shared, deleted;
};

struct maps {
	VECTOR(struct mapping) mappings; /* ascending */
	struct arena arena;
};

/* Takes a path as the kernel prints it, which may end in " (deleted)". */
void mapping_set_path(struct mapping *mapping, struct arena *arena, const char *text, size_t length);

/* Appends the lines that parse. */
void maps_parse(const char *text, struct maps *maps);
int maps_read(int proc_fd, pid_t tid, struct maps *maps);
void maps_done(struct maps *maps);

const struct mapping *maps_find(const struct maps *maps, uint64_t address);
/* The first mapping of a file with that base name. */
const struct mapping *maps_find_file(const struct maps *maps, const char *name);
