/* Small string tests. Each takes NULL as a string that matches nothing. */
#pragma once

#include "base/arena.h"

bool streq(const char *a, const char *b);
/* The one test for which NULL matches NULL. */
bool same_text(const char *a, const char *b);
/* The text after the prefix, or NULL. */
const char *starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
bool contains(const char *text, const char *part);

/* The lists end with NULL; STRINGS("a", "b") makes one. */
#define STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})
bool equals_any(const char *text, const char *const *choices);
bool starts_with_any(const char *text, const char *const *prefixes);
bool contains_any(const char *text, const char *const *parts);

/* Only * and ? are special, since C++ and Java names are full of brackets. */
bool glob_matches(const char *pattern, const char *text);

/* What follows the last slash; NULL for NULL. */
const char *path_basename(const char *path);

/* The whole text as a number in that base. Returns -EINVAL or -ERANGE. */
int parse_u64(const char *text, int base, uint64_t *ret);
int parse_pid(const char *text, pid_t *ret);

/* How many bytes of the text fit the limit without cutting a character. */
size_t text_length_within(const char *text, size_t limit);

/* Cut to about `limit` bytes, with dots to show it. */
const char *text_clip(struct arena *arena, const char *text, size_t limit);
/* Where one of the two is NULL, the other alone. */
const char *text_join(struct arena *arena, const char *first, const char *separator, const char *second);
/* "1 thread", "2 threads" */
const char *text_count(struct arena *arena, size_t count, const char *noun);

/* For an array whose bytes may be any. */
#define TERMINATE(array) ((array)[sizeof(array) - 1] = '\0')

#define COPY_TEXT(array, text) copy_text(array, sizeof(array), text)
/* Cuts between characters. NULL gives the empty string. */
void copy_text(char *buffer, size_t size, const char *text);
