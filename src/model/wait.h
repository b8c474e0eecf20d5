/* What a thread waits for, and all that follows from the kind of that wait. */
#pragma once

#include "model/tids.h"

/* Each has a row in wait.c. */
enum wait_kind {
	WAIT_MUTEX,
	WAIT_RWLOCK,
	WAIT_CONDVAR,
	WAIT_SEMAPHORE,
	WAIT_BARRIER,
	WAIT_ONCE,
	WAIT_JOIN,
	WAIT_FUTEX,
	WAIT_SPIN,
	WAIT_MONITOR,
	WAIT_OBJECT_WAIT,
	WAIT_JAVA_LOCK,
	WAIT_PARK,
	WAIT_CLASS_INIT,
	WAIT_SAFEPOINT,
	WAIT_JNI_CRITICAL,
	WAIT_FILE_LOCK,
	WAIT_CHILD,
	WAIT_IO,
	WAIT_SLEEP,
	WAIT_KERNEL,
	WAIT_GIL,
	WAIT_FUTURE,
	WAIT_GPU,
	WAIT_KINDS,
};

enum owner_state {
	OWNER_UNKNOWN,   /* there is none, or none is recorded */
	OWNER_THREAD,    /* wait.owner */
	OWNER_ENDED,     /* a thread that has exited; wait.owner_name if it had one */
	OWNER_INVALID,   /* the lock's memory is uninitialised or overwritten */
	OWNER_PROCESS,   /* wait.owner_pid and wait.owner_name */
	OWNER_UNMOUNTED, /* a virtual thread with no carrier: wait.owner_name */
};

struct wait {
	enum wait_kind kind;
	const char *object; /* a symbol, a Java class, a path, a socket's peer */
	const char *module; /* the library that holds that symbol */
	uint64_t address;
	const char *detail; /* its state, in a few words: "0 permits", "silent for 12s" */
	uint64_t pool;      /* the key of the pool or queue that must move first, or 0; not stored */
	enum owner_state owner_state;
	pid_t owner;
	struct tid_list owners; /* all holders, if there are several; `owner` is the one to follow */
	pid_t owner_pid;
	const char *owner_name;
	bool inferred;
	bool timed;

	/* These are not stored. */
	bool any_owner_will_do;  /* one of them can end it, as with a pool's workers; else all must */
	bool has_way_out;        /* other than its owners, as when a pool can grow, so it proves nothing */
	bool owner_runs_stage;   /* of a future that does not record its runner */
	bool anyone_may_release; /* as far as is known, so its owner need not be the one */
	bool owner_is_deduced;   /* from code or stacks, so that a cycle through it is an inferred one */
	/* What the wait would be taken for, if nothing were known of the library that has built it. */
	struct plain_wait {
		bool is_refined;  /* else it is a plain wait itself, and the rest is not set */
		bool is_wait;     /* else the thread would be taken to run */
		bool would_stall; /* it is for a lock, or an untimed one for a signal in a call from Java */
		enum wait_kind kind;
	} plain;
	/* Of a wait for a GPU. */
	size_t call_frames; /* how many of the innermost frames are the driver's */
	bool may_have_returned;
	bool has_silence;
	uint64_t silence_us; /* since its socket last moved data */
};

/* The mutex that a waiter on a condition variable has let go of. */
struct companion_mutex {
	struct wait mutex; /* as a wait for it would be */
	bool is_held;
};

/* When a wait that lasts is a stall. */
enum wait_stalls {
	STALLS_NEVER, /* unless a user's rule watches it */
	STALLS_ALWAYS,
	STALLS_OUTSIDE_VM,      /* in any thread but HotSpot's own */
	STALLS_IN_FOREIGN_CALL, /* in a library that Java called, if it has no timeout */
	STALLS_IF_UNINTERRUPTIBLE,
};

enum wait_flag {
	/* Someone holds it and must release it, so it can be abandoned. */
	TRAIT_LOCK = 1 << 0,
	/* Nobody holds it: native code signals it, and the same thread soon waits there again. */
	TRAIT_NATIVE_SIGNAL = 1 << 1,
	/* It takes a call to release it, which a task can forget. */
	TRAIT_CAN_LEAK = 1 << 2,
	/* It may be for another thread of the process, so a lack of CPU can draw it out. */
	TRAIT_NEEDS_A_THREAD = 1 << 3,
	/* The waiter wakes now and then to check, so its having run is no sign of progress. */
	TRAIT_RECHECKS = 1 << 4,
	/* Only the arrival of data, or a timeout, ends it. */
	TRAIT_ENDS_WITH_DATA = 1 << 5,
	/* A thread that reads a stream or a socket may wait in this way for its input. */
	TRAIT_MAY_AWAIT_INPUT = 1 << 6,
	/* It has no address, and its name alone tells one from another. */
	TRAIT_KNOWN_BY_NAME = 1 << 7,
	/* Java code asks for it, so the VM's frames that carry it out are of no interest. */
	TRAIT_ASKED_FOR_IN_JAVA = 1 << 8,
	/* The waiter is shown as active though no owner is known, or as idle though one is. */
	TRAIT_NEVER_IDLE = 1 << 9,
	TRAIT_ALWAYS_IDLE = 1 << 10,
	/* The waiter may run all the while, so only its lock_epoch shows whether the wait has lasted. */
	TRAIT_POLLS = 1 << 11,
	/* A device works for the waiter meanwhile, so a CPU that it uses is neither its work nor wasted. */
	TRAIT_AWAITS_DEVICE = 1 << 12,
};

struct wait_traits {
	const char *name; /* in JSON and in fingerprints, so it cannot change */
	/* A sentence is "waits", link, thing, joint, the object, and then relation and the owner. */
	struct wait_words {
		const char *link, *thing, *joint, *relation;
	} words;
	enum wait_stalls stalls;
	unsigned flags;
	const char *jstack_words; /* NULL if jstack has none for it */
};

const struct wait_traits *wait_traits(enum wait_kind kind);

/* Whether its kind has any of the flags. NULL has none. */
static inline bool wait_has(const struct wait *wait, unsigned flags)
{
	return wait && wait_traits(wait->kind)->flags & flags;
}

/* Whether nobody is left to end it. */
static inline bool wait_owner_is_lost(const struct wait *wait)
{
	return wait && (wait->owner_state == OWNER_ENDED || wait->owner_state == OWNER_INVALID);
}
