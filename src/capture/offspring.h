/* The processes that a live target started, and those that they started, as of one look. */
#pragma once

#include "capture/target.h"
#include "proc/channels.h"

struct relative_thread {
	pid_t tid;
	uint64_t runs;
	bool computes;       /* it is ready to run, and makes long use of a CPU when it has one */
	struct channel pipe; /* the one that it sleeps on; the id is 0 if there is none */
};

struct relative {
	pid_t pid;
	pid_t inner_pid;               /* as the target knows it; only for the target's own children */
	const struct relative *parent; /* NULL for those */
	const struct relative *eldest; /* the one among those that it descends from, or is */
	char name[64];
	VECTOR(struct relative_thread) threads;
	struct channel_vector channels;
	bool threads_read, channels_read;
};

/* A zeroed one is empty. */
struct offspring {
	const struct target *target;
	VECTOR(struct relative *) members; /* parents before their children */
	bool is_cut;                       /* there are more */
	struct channel_vector own_channels;
	bool own_channels_read;
	struct arena arena;
};

void offspring_read(struct offspring *offspring, const struct target *target);
void offspring_done(struct offspring *offspring);

/* Fills in `threads`. It stays empty if they are too many, or are not ours to read. */
void relative_read_threads(struct relative *relative);
/* The bytes that it, and the children that it has reaped, have written to anything. */
uint64_t relative_bytes_written(const struct relative *relative);

/* A member that has the other end of that pipe, or NULL. */
const struct relative *offspring_holder_opposite(struct offspring *offspring, const struct channel *pipe);
/* The target's own descriptor for the other end, or NULL. */
const struct channel *offspring_target_opposite(struct offspring *offspring, const struct channel *pipe);
