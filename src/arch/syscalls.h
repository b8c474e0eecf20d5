/* What jhang knows of each system call. */
#pragma once

#include "model/wait.h"

/* The kernel's own code for "restart this call, unless a signal handler runs first". */
#define ERESTARTNOHAND 514

enum syscall_role {
	SYSCALL_OTHER,
	SYSCALL_WAITS, /* in the way that `wait` says */
	SYSCALL_FUTEX,
	SYSCALL_FLOCK,
	SYSCALL_FCNTL,
	SYSCALL_RESTART, /* another call, which a stop has interrupted */
};

/* What a ptrace stop does to a call. Those with neither restart by themselves. */
enum stop_harm {
	STOP_FAILS = 1 << 0,      /* with EINTR, before it has done anything, which can be repaired */
	STOP_CUTS_SHORT = 1 << 1, /* it returns a short count, which nothing repairs */
};

enum syscall_argument {
	NO_ARGUMENT,
	FIRST,
	SECOND,
	THIRD,
	FOURTH,
	FIFTH,
};

struct syscall_traits {
	const char *name;
	enum syscall_role role;
	enum wait_kind wait;
	unsigned stop;
	bool waits_for_no_peer; /* its descriptor stands for many, or for those yet to come */

	/* Where its arguments are, if it has these. */
	enum syscall_argument fd, path, child;
	enum syscall_argument child_kind; /* says whether `child` is a pid */
	enum syscall_argument second_fd;  /* it may wait for this one instead */
	enum syscall_argument limit;      /* a pointer to a time limit */
	enum syscall_argument limit_ms;   /* a number, negative for none */
	enum syscall_argument fd_count;   /* of the descriptors that it waits for */
	enum syscall_argument poll_list;
	enum syscall_argument signal_mask; /* in force while it waits; listed only with STOP_FAILS */
};

/* A call that is not in the table, or a negative number, has zeroed traits. */
const struct syscall_traits *syscall_traits(long number);
const struct syscall_traits *syscall_named(const char *name);

/* 0 for NO_ARGUMENT. */
static inline uint64_t syscall_argument(const uint64_t arguments[static 6], enum syscall_argument which)
{
	return which == NO_ARGUMENT ? 0 : arguments[which - FIRST];
}

bool syscall_locks_file(long number, const uint64_t arguments[static 6]);

/* Whether it is a wait for a lock or a signal, which no timeout will end. */
bool syscall_is_open_ended(long number, const uint64_t arguments[static 6]);

/* Whether the result is what a blocked call holds once a signal, or a core dump, has interrupted it. */
bool syscall_was_interrupted(long result);
