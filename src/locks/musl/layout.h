/* musl's objects as they lie in a 64-bit target. */
#pragma once

#include "arch/registers.h"

/* In the word of a mutex or an rwlock, while threads sleep on it. */
#define MUSL_WANTED 0x80000000U
/* In the flags of an object that processes share. A semaphore has it if they do not. */
#define MUSL_SHARED 128

struct musl_mutex {
	uint32_t type;
	uint32_t word; /* the owner's tid, unless it is a normal mutex */
	int32_t waiters;
};

enum musl_mutex_type {
	MUSL_MUTEX_ROBUST = 0x4,
	MUSL_MUTEX_INHERITS_PRIORITY = 0x8,
	MUSL_MUTEX_RECORDS_OWNER = 0xf, /* any of these bits */
	MUSL_MUTEX_KNOWN_BITS = MUSL_MUTEX_RECORDS_OWNER | MUSL_SHARED,
};
#define MUSL_MUTEX_LOST (-1) /* the waiters of a priority-inheriting one whose owner has ended */
#define MUSL_MUTEX_HELD 16   /* the word of a normal one */

/* An rwlock, whose word counts its readers, or a semaphore. */
struct musl_counter {
	uint32_t word;
	int32_t waiters;
	uint32_t flags;
};
#define MUSL_RWLOCK_WRITER 0x7fffffffU

/* Each waiter sleeps on a word of its own, in a list through their stacks. */
struct musl_condvar_waiter {
	uint64_t previous, next;
	uint32_t state, word;
};
#define MUSL_CONDVAR_SIGNALLED 1 /* the state */
#define MUSL_CONDVAR_ASLEEP 2    /* the word */

struct musl_condvar {
	uint64_t is_shared;
	uint64_t first_waiter; /* or, if it is shared, the word that all sleep on */
	uint32_t clock, unused[3];
	uint32_t guard;
	uint64_t last_waiter;
};

/* One round of a barrier, on the stack of the first thread to arrive. */
struct musl_barrier_round {
	uint32_t arrivals, word, waiters, first_ones_word;
};

#define MUSL_ONCE_AWAITED 3

/* A stream's lock is a word in its FILE, with the owner's tid. */
#define MUSL_STDIO_WANTED 0x40000000U
#define MUSL_FILE_LOCK_OFFSET 140

/* struct pthread since 1.2.2. It starts with its own address, and x86-64 has more fields before the tid. */
#define MUSL_PTHREAD_PREVIOUS_OFFSET (CPU_ELF_MACHINE == EM_X86_64 ? 16 : 8)
#define MUSL_PTHREAD_NEXT_OFFSET (MUSL_PTHREAD_PREVIOUS_OFFSET + 8)
#define MUSL_PTHREAD_TID_OFFSET (CPU_ELF_MACHINE == EM_X86_64 ? 48 : 32)
#define MUSL_PTHREAD_SIZE_MAX 256
/* Since 1.1.20, a joiner waits for a state to change that lies this far after the tid. */
#define MUSL_STATE_AFTER_TID 8
#define MUSL_JOINABLE 2
