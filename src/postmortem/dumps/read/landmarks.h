/* The lines around the threads: where a dump starts and ends, when it was taken, and of which process. */
#pragma once

#include "postmortem/dumps/dump.h"

/* Takes "2025-09-16 10:00:00" or ISO 8601 at the start of the text. Returns what follows, or NULL. */
const char *dump_time_parse(const char *text, struct dump_time *ret);
/* Takes "Wed, 15 Sep 2021 01:03:52 GMT". */
void dump_http_time_parse(const char *text, struct dump_time *ret);

/* Takes a version as the JVM gives it, such as "17.0.1+12-LTS mixed mode". */
void dump_version_parse(struct dump_set *set, const char *text, struct dump *dump);

/* If that line of the two starts a dump, even behind a logger's prefix, returns where it does, and fills in
 * what it says. `before` may be "". */
const char *landmark_parse_start(struct dump_set *set, const char *before, const char *line,
                                 struct dump *ret);

/* Takes a line that says more about a dump that has started. */
void landmark_parse_fact(struct dump_set *set, const char *line, struct dump *dump);

bool landmark_is_end(const char *line);
