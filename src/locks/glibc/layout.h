/* glibc's objects as they lie in a 64-bit target. They are written out, since the headers of the machine that
 * builds jhang say nothing of the target's library. What is not part of its ABI is checked before it is
 * believed. */
#pragma once

#include "arch/registers.h"

/* The value of a lock's word while threads sleep on it. */
#define CONTENDED 2

/* In every version, since static initialisers are compiled into programs. */
struct glibc_mutex {
	uint32_t word;
	uint32_t depth; /* of a recursive one */
	int32_t owner;
	uint32_t users;
	uint32_t kind;
	uint8_t unused[20]; /* and 8 more on AArch64 */
};

enum mutex_kind {
	MUTEX_RECURSIVE = 0x1,
	MUTEX_TYPE_BITS = 0x3,
	MUTEX_ROBUST = 0x10,
	MUTEX_INHERITS_PRIORITY = 0x20,
	MUTEX_PROTECTS_PRIORITY = 0x40,
	MUTEX_KNOWN_BITS = 0x3f3,
	MUTEX_POSSIBLE_BITS = 0xffff, /* with room for flags that a later glibc may add */
};

/* The minor version that replaced the rwlock and the condition variable. */
#define REWRITTEN_IN 25

struct glibc_old_rwlock {
	uint32_t guard; /* a lock around the other fields */
	uint32_t readers;
	uint32_t reader_word, writer_word;
	uint32_t readers_queued, writers_queued;
	int32_t writer;
};

struct glibc_rwlock {
	uint32_t readers, writers;
	uint32_t phase_word; /* all but a writer behind a writer sleep on this */
	uint32_t writer_word;
	uint32_t zero[2];
	int32_t writer;
	uint32_t shared;
	uint8_t unused[16];
	uint32_t preference;
};

/* In `readers`. */
#define RWLOCK_WRITE_PHASE 1
#define RWLOCK_WRITER_HOLDS 3
#define RWLOCK_ONE_READER 8

#define RWLOCK_WORD_IN_USE 1
#define RWLOCK_WRITE_PHASE_AWAITED 3 /* in `phase_word` */
#define RWLOCK_SHARED_MAX 1
#define RWLOCK_PREFERENCE_MAX 2

struct glibc_old_condvar {
	uint32_t guard, word;
	uint64_t waits_begun, waits_signalled, waits_ended;
	uint64_t mutex; /* all ones if processes share it */
};

/* Waiters alternate between two words. */
struct glibc_condvar {
	uint64_t waits_begun;
	uint8_t unused[32];
	uint32_t words[2];
};
/* This version moved the words, and some vendors have made the same change to earlier ones. */
#define CONDVAR_WORDS_MOVED_IN 41
#define CONDVAR_MOVED_WORDS_OFFSET 32

/* Since 2.25, on the stack of a thread that waits on one. */
struct glibc_cancel_buffer {
	uint64_t sequence, condvar, mutex;
	int32_t private; /* 0 or FUTEX_SHARED */
};
#define FUTEX_SHARED 128

/* Before this version, the word came first. */
#define BARRIER_REWRITTEN_IN 23
struct glibc_barrier {
	uint32_t arrivals, word;
};

/* Since 2.21. */
struct glibc_semaphore {
	uint32_t word, waiters;
};

/* The upper bits of a pthread_once_t count forks. */
#define ONCE_STATE_BITS 3
#define ONCE_IN_PROGRESS 1

/* In every version: a FILE has a pointer to its lock. */
#define FILE_LOCK_OFFSET 136
struct glibc_stdio_lock {
	uint32_t word, depth;
	uint64_t owner; /* a pthread_t */
};

/* struct pthread starts with a header that depends on the CPU. These offsets are those of every version that
 * does not export its own. */
#define PTHREAD_HEADER_SIZE (CPU_ELF_MACHINE == EM_X86_64 ? 704 : 192)
#define PTHREAD_TID_OFFSET (PTHREAD_HEADER_SIZE + 16)
#define PTHREAD_SPECIFIC_OFFSET (PTHREAD_HEADER_SIZE + 592)
/* `specific` lists the blocks of thread-specific data, and the first block lies just before that list. */
#define PTHREAD_FIRST_BLOCK_SIZE 512
#define PTHREAD_SIZE_MAX 2560
#define PTHREAD_ALIGNMENT 16
