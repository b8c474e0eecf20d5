/* The keys of jhang.conf: what each takes, what it does to the settings, and how it is printed. */
#pragma once

#include "config/settings.h"

enum key_type {
	KEY_BOOLEAN,
	KEY_SPAN,
	KEY_COUNT,
	KEY_ACTION,
	KEY_CAUSES,
	KEY_COMMAND,
	KEY_RULE,
	KEY_METRICS_FILE,
	/* The selectors, which say which JVMs a section is for. */
	KEY_UNIT,
	KEY_USER,
	KEY_MAIN_CLASS,
	KEY_HOST,
	KEY_CONTAINER,
	KEY_POD,
	KEY_NAMESPACE,
};

struct key {
	const char *name;
	enum key_type type;
	unsigned offset; /* in struct settings */
	enum rule_kind rule;
};

/* NULL if there is no such key. */
const struct key *key_find(const char *name);

static inline bool key_is_selector(const struct key *key)
{
	return key->type >= KEY_UNIT;
}

/* One value of a key. The key's type says which member holds it. */
struct assignment {
	const struct key *key;
	bool reset; /* the value was empty */
	uint64_t number;
	const char *pattern;
	char **words;
};

/* Reads a value for assignment->key, or one item of a selector's list. It cuts the text up and points into
 * it. Returns what the value should have been, or NULL if it is good. */
const char *assignment_parse(struct assignment *assignment, char *text, struct arena *arena);
void assignment_apply(const struct assignment *assignment, struct settings *settings);
/* As a line "Key=value". */
void assignment_print(const struct assignment *assignment, FILE *out);
