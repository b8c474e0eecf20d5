/* Pieces of the JSON writer, for output that is not a whole report. */
#pragma once

#include "base/map.h"
#include "report/json-schema.h"

/* A new object with the record's members. */
json_object *json_from_record(const struct field *fields, const void *record);

void json_add_strings(json_object *object, const char *key, const char *const *strings, size_t count);

/* Writes a value on one line, as valid UTF-8 with every unprintable character escaped. */
void json_write(json_object *value, FILE *out);

/* The bytes of a report's JSON without its threads, and the most that one thread adds. `known_frames` starts
 * empty, and saves work from one thread to the next. */
size_t json_head_size(const struct report *report);
size_t json_thread_size(const struct thread *thread, struct map *known_frames);
