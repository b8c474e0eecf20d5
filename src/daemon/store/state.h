/* The hangs that were reported and have not ended: a file each, for the next daemon. */
#pragma once

#include "daemon/common/subject.h"
#include "daemon/watch/hangs.h"

struct state {
	char *path;
	int dir_fd;      /* -1 if nothing is kept */
	char prefix[64]; /* the boot and the pid namespace in which our pids mean something */
};

struct saved_hang {
	uint64_t magic;
	struct subject subject;
	struct hang_record record;
};
VECTOR_TYPE(saved_hangs, struct saved_hang);

/* Returns a new string. */
char *state_default_path(void);

/* `path` may be NULL for the default. */
int state_open(const char *path, struct state *ret, struct error *error);
void state_done(struct state *state);
int state_save(const struct state *state, const struct subject *subject, const struct hang_record *record);
void state_remove(const struct state *state, const struct hang_record *record);
void state_load(const struct state *state, struct saved_hangs *ret);
