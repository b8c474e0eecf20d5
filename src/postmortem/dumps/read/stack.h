/* The lines below a thread's header: its frames and its locks. */
#pragma once

#include "postmortem/dumps/dump.h"

/* A zeroed one reads no thread. */
struct stack_reader {
	struct dump_thread *thread;
	VECTOR(const struct frame *) frames;
	struct dump_holds holds;
	size_t carrier_frames; /* how many came before those of the virtual thread that it carries */
	bool has_state;        /* on a line of its own */
	bool in_synchronizers; /* the list that follows the frames */
	bool is_over;          /* frames have followed its last, and any locks among them are not its own */
	bool skips_frames;     /* they are those of an exception that the program has logged */
	bool may_lack_frames;  /* since nothing marks where those end */
};

void stack_reader_done(struct stack_reader *reader);

/* Gives the thread that was being read its frames and locks, and goes on to `next`, which may be NULL. */
void stack_reader_switch(struct stack_reader *reader, struct dump_set *set, struct dump_thread *next);

/* Returns false if the line is no part of a stack. */
bool stack_reader_parse(struct stack_reader *reader, struct dump_set *set, struct dump *dump,
                        const char *line);
/* Tells it of such a line. */
void stack_reader_pass_over(struct stack_reader *reader, const char *line);

/* Whether the line is one with which a stack can start. */
bool line_starts_stack(const char *line);
/* Where such a line of a Java stack starts behind a logger's prefix, or NULL. */
const char *line_find_stack(const char *line);
