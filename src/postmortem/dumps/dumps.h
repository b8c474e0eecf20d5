/* Saved thread dumps in, reports out. */
#pragma once

#include "base/log.h"
#include "postmortem/dumps/dump.h"
#include "postmortem/lines.h"

/* Adds the text's dumps to the set. On the way it is cut into `lines` by text_split, whose result this
 * returns. */
int dumps_read(struct dump_set *set, const char *file, char *text, size_t size, struct lines *lines);

/* Makes a report on each process in the set. Each is freed after the call. */
int dumps_explain(struct dump_set *set, void (*emit)(void *context, struct report *report), void *context,
                  struct error *error);

/* For a text in which none was found: what is wrong with it and the cure, if it seems meant to be a dump. */
const char *dumps_why_none(const char *text);
