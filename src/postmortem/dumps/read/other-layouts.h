/* The layouts of programs that write dumps in their own way: Hadoop, Ignite, IntelliJ and Crashlytics. */
#pragma once

#include "postmortem/dumps/read/header.h"

/* As header_parse. `next` is the line below. */
bool other_header_parse(struct dump_set *set, const char *line, const char *next, struct header *ret);

/* As header_parse_addition. */
bool other_addition_parse(struct dump_set *set, const char *line, struct dump_thread *thread);
