/* Thread dumps that read/ has found in, reports out. */
#pragma once

#include "base/log.h"
#include "postmortem/dumps/dump.h"

/* Makes a report on each process in the set. Each is freed after the call. */
int dumps_explain(struct dump_set *set, void (*emit)(void *context, struct report *report), void *context,
                  struct error *error);

/* For a text in which none was found: what is wrong with it and the cure, if it seems meant to be a dump. */
const char *dumps_why_none(const char *text);
