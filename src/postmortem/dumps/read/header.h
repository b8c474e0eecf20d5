/* The line that begins a thread, in each format, and those that add to it. */
#pragma once

#include "postmortem/dumps/dump.h"

struct header {
	struct dump_thread thread;
	enum dump_format format;
	bool is_bare; /* just a name in quotes, so it is a header only if a stack follows */
};

bool header_parse(struct dump_set *set, const char *line, struct header *ret);

/* Whether the line starts like the rest of a header that was wrapped. */
bool header_goes_on_with(const char *line);

/* Where a header starts in a line that has a logger's prefix, or NULL. */
const char *header_find(const char *line);

/* Takes a line with the thread's state, or with Android's facts about it. Returns false if it is none. */
bool header_parse_addition(struct dump_set *set, const char *line, struct dump_thread *thread);

/* Takes a name such as "TIMED_WAITING", "Blocked" or "MONITOR". Returns false if it is none. */
bool state_parse(const char *text, struct dump_thread *thread);

#define STATE_LINE "java.lang.Thread.State: "
