/* The JSON of Thread.dump_to_file and of Spring's actuator. */
#pragma once

#include "postmortem/dumps/dump.h"

/* Adds the dumps that stand anywhere in the text to the set, until that is full. */
void dumps_read_json(struct dump_set *set, const char *text, size_t size);
