/* The ways in which a thread of a report can take less room. */
#pragma once

#include "report/outline.h"

/* How much is written of a thread whose stack another one shows. Each step keeps less. */
enum detail {
	DETAIL_FULL,
	DETAIL_SHARED,   /* same_stack_as in place of the frames */
	DETAIL_SLIM,     /* without its Java id, and the states that the other thread gives */
	DETAIL_BARE,     /* without its wait, if that is the same too */
	DETAIL_NAMELESS, /* and then without its name */
};

struct excerpt {
	const struct thread *whole;
	enum standing standing;
	bool is_repeat;              /* it is doing the same as an earlier one */
	struct thread thread;        /* with the part of its stack that is kept */
	const struct excerpt *model; /* an earlier one with that stack, or NULL */
	uint64_t stack_hash, crowd_hash;
	enum detail detail;
	bool kept;
};

struct excerpt_list {
	struct excerpt *items;
	size_t count;
};

/* Without a cap, one runaway recursion could fill an entry by itself. */
#define FRAMES_KEPT_MAX 256

/* Fills in `thread`. A limit below FRAMES_KEPT_MAX also costs the frames inside the program's own. */
void excerpt_cut_stack(struct excerpt *excerpt, size_t frame_limit, struct arena *arena);
/* Fills in `model`, from the stacks as they were cut. A model has no model itself. */
void excerpts_find_models(struct excerpt_list excerpts);
/* The thread as it is written at this detail. */
struct thread excerpt_thread(const struct excerpt *excerpt, enum detail detail);
