/* Pieces of the JSON writer, for output that is not a whole report. */
#pragma once

#include "report/json-schema.h"

/* A new object with the record's members. */
json_object *json_from_record(const struct field *fields, const void *record);

void json_add_strings(json_object *object, const char *key, const char *const *strings, size_t count);

/* Writes a value on one line, as valid UTF-8 with every unprintable character escaped. */
void json_write(json_object *value, FILE *out);
