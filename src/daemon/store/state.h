/* The hangs that the journal knows of and that have not ended: a file each, for the next daemon. */
#pragma once

#include "daemon/common/subject.h"
#include "daemon/watch/hangs.h"

struct state {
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
char *state_directory(void);

int state_open(struct state *ret, struct error *error);
int state_save(const struct state *state, const struct subject *subject, const struct hang_record *record);
void state_remove(const struct state *state, const struct hang_record *record);
void state_load(const struct state *state, struct saved_hangs *ret);
