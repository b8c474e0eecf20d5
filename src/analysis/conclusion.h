/* What detectors share while they look for the causes of hangs. Threads are named by their index. */
#pragma once

#include "analysis/cause.h"
#include "analysis/waiters.h"

struct conclusion {
	struct waiters waiters;
	const struct detector *detector; /* whose turn it is */
	VECTOR(struct cause *) causes;
	struct cause **cause_of;   /* for each thread that has been blamed */
	struct cause **held_up_by; /* for each that conclusion_add_blocked was given */
	struct chain_link *chains; /* as conclusion_follow_chains left them */
	struct map by_key;
	struct arena arena;
};

typedef bool thread_test(const struct waiters *waiters, size_t index);

/* One kind of hang. detectors/list.c has them in order. */
struct detector {
	const char *name;
	enum finding_kind kind;
	enum cause_kind cause;
	/* Whether a thread may come to be such a hang, and so is worth following through the window. It is
	 * first asked after a single sample. */
	thread_test *suspects;
	/* For a hang that is no wait: whether a suspect has been in it through the window so far, and for a
	 * watcher's threshold. NULL if waiters.h can tell. */
	thread_test *has_lasted;
	bool has_own_age; /* an old wait behind the hang does not show that the hang is as old */
	/* Slow work looks like this kind of hang for a while, so it is worth a longer window: whether a
	 * thread still does. May be NULL. */
	thread_test *needs_longer_window;
	/* For a kind that is a proof, whether the thread lacks only a second read. NULL for a stall. */
	thread_test *awaits_second_read;
	/* Adds its causes, with their threads, fingerprint, duration and progress. It must leave alone a
	 * thread that has a `cause_of`, which an earlier detector has blamed. A cause that blames no thread
	 * is dropped. */
	void (*find)(struct conclusion *conclusion);
	/* NULL if `find` gives each cause its summary, and for a crash, which is described like one from a
	 * log. */
	const char *(*summarise)(struct arena *arena, const struct cause *cause);
};

void conclusion_init(struct conclusion *conclusion, const struct analysis *analysis);
void conclusion_done(struct conclusion *conclusion);

struct cause *conclusion_new_cause(struct conclusion *conclusion);
/* Threads with the same key, from one detector, are one cause. The key 0 is never found. */
struct cause *conclusion_find_cause(const struct conclusion *conclusion, uint64_t key);
void conclusion_key_cause(struct conclusion *conclusion, uint64_t key, struct cause *cause);
/* The cause with that key, which is added if there is none. */
struct cause *conclusion_cause_for(struct conclusion *conclusion, uint64_t key);
/* The key for what is awaited, or 0 if it cannot be told from others of its kind. */
uint64_t awaited_key(const struct wait *wait);

void conclusion_blame(struct conclusion *conclusion, struct cause *cause, size_t index);
/* The same, and the cause has then lasted at least as long as that thread's wait. */
void conclusion_blame_waiter(struct conclusion *conclusion, struct cause *cause, size_t index);
/* Lists a thread as held up by the cause, though no chain of waits leads there. */
void conclusion_add_blocked(struct conclusion *conclusion, struct cause *cause, size_t index);
/* Makes a new cause of the cycle through that thread. */
void conclusion_blame_cycle(struct conclusion *conclusion, size_t start);

/* Fills `chains` with the waits that pass the test, or with all if it is NULL. Each ends at the first thread
 * that has been blamed. */
void conclusion_follow_chains(struct conclusion *conclusion, thread_test *follows);
/* The cause that the thread is part of, or that its chain leads to, as far as is known yet; or NULL. */
struct cause *conclusion_explanation(const struct conclusion *conclusion, size_t index);
/* Names the cause after the pool at its root. */
void cause_set_pool(struct cause *cause, const struct pool_history *pool);
