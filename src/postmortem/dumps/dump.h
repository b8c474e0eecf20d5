/* Thread dumps as their text tells them, whatever the format. */
#pragma once

#include "model/report.h"

/* In all the dumps of one run. */
#define DUMP_THREADS_MAX 1000000
#define DUMP_FRAMES_MAX 65536 /* of one thread */

#define CLASS_INITIALISER ".<clinit>"

/* Stacks are compared only within one format, since each hides other frames. */
enum dump_format {
	DUMP_HOTSPOT, /* jstack, jcmd Thread.print, SIGQUIT */
	DUMP_FORCED,  /* jstack -F, jhsdb jstack */
	DUMP_MXBEAN,  /* whatever prints ThreadInfo objects */
	DUMP_TO_FILE, /* jcmd Thread.dump_to_file */
	DUMP_ANDROID,
	DUMP_NATIVE,
};

enum dump_state {
	DUMP_STATE_UNKNOWN,
	DUMP_RUNNABLE,
	DUMP_BLOCKED,
	DUMP_WAITING,
	DUMP_TIMED_WAITING,
};

struct dump_lock {
	uint64_t id; /* its address or its identity hash; 0 if the dump gives none */
	const char *class;
};

struct dump_hold {
	struct dump_lock lock;
	int frame; /* the one that took a monitor, or -1 */
	bool is_synchronizer;
};
VECTOR_TYPE(dump_holds, struct dump_hold);

struct dump_thread {
	struct thread model;
	pid_t os_tid;
	uint64_t handle, pthread; /* the addresses of HotSpot's and the C library's records of it */
	enum dump_state state;
	bool is_virtual, is_carrier;
	bool says_object_wait; /* in its header, as it also does while it waits for a class */

	struct dump_lock wanted;
	bool wants_to_enter; /* the line that gave `wanted` says so; a state overrules it */
	const char *wanted_class;
	uint64_t owner_id; /* as the format numbers its threads */
	const char *owner_name;
	struct {
		struct dump_hold *items;
		size_t count;
	} holds;
	/* A native lock, kept apart since a thread can have this from one dump and `wanted` from another. */
	struct dump_lock native_wanted;

	bool has_cpu, has_turns;
	uint64_t turns; /* grows whenever it begins to wait */
	uint64_t age_us;

	/* Worked out from the above. */
	struct wait wait;
	size_t joined_frames; /* how many of the innermost are from a native dump */
	struct dump_thread *owner;
	struct dump_thread *earlier; /* the same thread in the dump before */
	bool is_unchanged;           /* since then */
};
VECTOR_TYPE(dump_threads, struct dump_thread *);

struct dump_time {
	uint64_t us; /* as if in UTC, where it has no zone; 0 if unknown */
	bool has_zone;
};

struct dump {
	enum dump_format format;
	struct dump_threads threads;
	const char *file;
	pid_t pid;
	const char *jvm_name, *jvm_version, *program;
	const char *fatal_signal; /* that a debugger reported */

	struct dump_time time;

	bool has_start, has_end; /* the lines that the format puts there */
	bool lists_synchronizers;
	bool has_other_encoding;
	size_t damaged_lines;

	/* Its place in a history. */
	size_t number;     /* among all that were given */
	uint64_t clock_us; /* its time, on whichever clock all dumps of its process have; or 0 */
};
VECTOR_TYPE(dump_vector, struct dump *);

/* A zeroed one is empty. Threads, frames and texts live in its arena, and reports on it point there. */
struct dump_set {
	struct dump_vector dumps;
	size_t thread_count;
	struct arena arena;
	/* By their hashes, so that each is parsed and kept once. */
	struct map native_frames, frame_lines, texts, stacks;
	struct frame_line *last_frame_line; /* that java-frame.c has read */
};

void dump_set_done(struct dump_set *set);
static inline bool dump_set_is_full(const struct dump_set *set)
{
	return set->thread_count > DUMP_THREADS_MAX;
}

struct dump *dump_set_add(struct dump_set *set, const struct dump *model);
struct dump_thread *dump_add_thread(struct dump_set *set, struct dump *dump, const struct dump_thread *model);
/* Gives the thread these frames, in a list that it shares with all that have the same. */
void dump_set_stack(struct dump_set *set, struct thread *thread, const struct frame **frames, size_t count);
/* Valid UTF-8 that lasts as long as the set. NULL if either end is. */
const char *dump_set_text(struct dump_set *set, const char *start, const char *end);

/* Tells a thread from the others of its process, in every dump of one format. 0 if nothing does. */
uint64_t dump_thread_identity(const struct dump_thread *thread);
/* The same, or else its name. */
uint64_t dump_thread_key(const struct dump_thread *thread);
/* NULL if it has none. */
const struct frame *dump_thread_top_java_frame(const struct dump_thread *thread);
/* Whether it is known only from the JVM's list of a cycle, and waits for a lock that can be tried for a time.
 */
bool dump_thread_hides_timeout(const struct dump_thread *thread);
/* These compare one thread in two dumps. Frames from a native dump are left out. */
bool dump_thread_has_same_stack(const struct dump_thread *a, const struct dump_thread *b);
bool dump_thread_is_unchanged(const struct dump_thread *a, const struct dump_thread *b);

/* The first, or NULL. */
const struct dump_thread *dump_thread_named(const struct dump *dump, const char *name);
bool dump_is_cut_short(const struct dump *dump);
/* Whether the JVM held all its threads still while it was taken. */
bool dump_is_of_one_instant(const struct dump *dump);
