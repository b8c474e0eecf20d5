/* Rows printed in aligned columns, or as one JSON object a line. */
#pragma once

#include "cli/options.h"
#include "report/json-schema.h"

struct table {
	const char *const *titles;  /* from STRINGS() */
	VECTOR(const char *) cells; /* row by row */
	struct arena arena;         /* for the cells */
	const char *optional;       /* the title of a column that is left out if it is empty */
};
void table_done(struct table *table);

/* A cell may hold any bytes, or be NULL for "-". */
void table_add(struct table *table, const char *text);
#define table_addf(table, ...) table_add(table, arena_printf(&(table)->arena, __VA_ARGS__))

/* Prints nothing if there are no rows. */
void table_print(const struct table *table, const struct output_options *output, bool legend);

/* Prints the object on a line of its own, and frees it. */
void print_json_row(json_object *object, const struct output_options *output);
