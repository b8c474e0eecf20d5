/* One thread of a dump in JSON. */
#pragma once

#include "base/json.h"
#include "postmortem/dumps/dump.h"

/* Returns false if the object is no thread. */
bool json_thread_format(json_object *object, enum dump_format *ret);

/* Adds it to a dump of its format. */
void json_thread_add(struct dump_set *set, struct dump *dump, json_object *object);
