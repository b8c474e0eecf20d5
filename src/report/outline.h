/* Decides what a person is shown of a report: which frames, which threads together, and in what order. */
#pragma once

#include "base/map.h"
#include "report/options.h"
#include "report/plumbing.h"

/* In the order of showing. */
enum standing {
	STANDING_AT_FAULT,
	STANDING_BLOCKED,
	STANDING_ACTIVE,          /* running, or waiting for something that has an owner */
	STANDING_WAITING,         /* waiting for no owner, with application code on its stack */
	STANDING_WAITING_RUNTIME, /* without */
	STANDING_HOUSEKEEPING,    /* HotSpot's own, and idle */
};

struct thread_set {
	const struct thread **items;
	size_t count;
};

/* Threads that are doing the same thing. */
struct thread_group {
	VECTOR(const struct thread *) members;
	struct frame_selection shown; /* of the first member */
	enum standing standing;
	bool is_idle;                  /* known to wait for work */
	bool is_noted;                 /* a note names one of them */
	const struct finding *finding; /* if at fault or blocked */
	size_t rank;                   /* keeps a cycle, and anything else, in the report's order */
};

struct outline {
	const struct report *report;
	const struct render_options *options;
	struct arena arena; /* also for the renderers' strings */
	struct map places;  /* by tid */
	struct map names;
	struct map stack_texts;               /* in jstack's format */
	VECTOR(struct thread_group *) groups; /* of the threads that options->thread selects */
};

/* Indexes the threads. The groups stay empty until outline_group. */
struct outline outline_of(const struct report *report, const struct render_options *options);
void outline_group(struct outline *outline);
void outline_done(struct outline *outline);

const struct thread *outline_thread(const struct outline *outline, pid_t tid);
/* Those of the tids that the report has. */
struct thread_set outline_threads(struct outline *outline, const struct tid_list *tids);
/* Whether another thread has the same name. */
bool outline_name_is_shared(const struct outline *outline, const struct thread *thread);
enum standing outline_standing(const struct outline *outline, const struct thread *thread);
/* `items` of the result has room for all of the thread's frames. */
void outline_select_frames(const struct outline *outline, const struct thread *thread,
                           struct frame_selection *ret);
/* Equal only for threads of which the same frames are selected. */
uint64_t outline_selection_key(const struct outline *outline, const struct thread *thread);

/* How many of `count` items to list: all of them with --all, or if only one would be left out. */
static inline size_t outline_quota(const struct outline *outline, size_t count, size_t limit)
{
	return outline->options->all || count <= limit + 1 ? count : limit;
}

static inline struct thread_set group_members(const struct thread_group *group)
{
	return (struct thread_set){group->members.items, group->members.count};
}

/* The same for waits that read the same: of one kind and, if it has an owner, for one thing. */
uint64_t wait_hash(const struct wait *wait);
/* The same for frames that read the same. `known` remembers the answers, and starts empty. */
uint64_t frame_hash(struct map *known, const struct frame *frame);

/* The monitors that a thread holds in one frame. */
struct held_link {
	const struct held_monitor *held;
	const struct held_link *next;
};

/* Fills an empty map from a frame's index, or -1, to its first link. */
void index_holds(const struct thread *thread, struct map *by_frame);
