/* json-c's values. Each function takes one of any type, or NULL, and treats the wrong type as absent. */
#pragma once

#include <json-c/json.h>

#include "base/macros.h"

DEFINE_CLEANUP(json_object *, json_object_put)

static inline json_object *json_member(json_object *object, const char *key, json_type type)
{
	json_object *value = json_object_object_get(object, key);
	return json_object_is_type(value, type) ? value : NULL;
}

static inline size_t json_length(json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

/* Its bytes, which need not be valid UTF-8. */
static inline const char *json_string(json_object *value)
{
	return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}
