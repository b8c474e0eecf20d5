/* Finds the dumps among lines of text. */
#pragma once

#include "postmortem/dumps/dump.h"
#include "postmortem/lines.h"

/* Adds them to the set, until that is full. */
void dumps_read_text(struct dump_set *set, const struct lines *lines);
