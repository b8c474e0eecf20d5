/* The lines that say what a thread holds or waits for. */
#pragma once

#include "postmortem/dumps/dump.h"

/* Reads "<0x00ff12> (a Main$Account)", "Main$Account@1b2c" or "<Main$Account@1b2c>". Returns what follows, or
 * NULL. */
const char *lock_parse(struct dump_set *set, const char *text, struct dump_lock *ret);

/* Sets the owner of what the thread waits for, if the text names one. */
void lock_owner_parse(struct dump_set *set, const char *text, struct dump_thread *thread);

/* What follows the dash that starts such a line, or the bullet that a web page has made of it. */
const char *skip_bullet(const char *line);

enum lock_line {
	LOCK_LINE_NONE,
	LOCK_LINE_WAIT, /* which has gone into the thread */
	LOCK_LINE_HOLD,
	LOCK_LINE_DAMAGED,
};

enum lock_line lock_line_parse(struct dump_set *set, const char *line, struct dump_thread *thread,
                               struct dump_lock *ret_held);
