/* Steps along a line. Each takes NULL for "no match so far" and returns where it stopped, or NULL, so that
 * they can be chained and checked once. */
#pragma once

#include "base/arena.h"

const char *skip_spaces(const char *text);
/* Skips spaces, then the literal. */
const char *scan_literal(const char *text, const char *literal);
/* Skips to just after the first, or the last, occurrence. */
const char *scan_past(const char *text, const char *part);
const char *scan_past_last(const char *text, const char *part);
/* Where the parenthesis at `open` closes, or NULL. */
const char *closing_parenthesis(const char *open);

/* These skip spaces first, and leave *ret alone on failure. A hex number may start with 0x. */
const char *scan_hex(const char *text, uint64_t *ret);
const char *scan_decimal(const char *text, uint64_t *ret);
const char *scan_id(const char *text, pid_t *ret);

/* The text from start to end as valid UTF-8 without outer spaces, or NULL if that is nothing. */
char *copy_span(struct arena *arena, const char *start, const char *end);
/* The same up to the first of the `stops`, or to the end. */
char *copy_until(struct arena *arena, const char *text, const char *stops);
