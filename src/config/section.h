/* One section of the configuration: its assignments, and the JVMs that they are for. */
#pragma once

#include "base/log.h"
#include "config/keys.h"

struct config_section {
	const char *name;  /* NULL for [Watch]; empty for a [JVM] without one */
	const char *where; /* "FILE:LINE" of its first header */
	VECTOR(struct assignment) assignments;
};

/* The line counts, but `error` has something to say about it. */
#define ASSIGNED_WITH_WARNING 1

/* Returns 0 or ASSIGNED_WITH_WARNING, -ENOENT for a key that does not exist, and -EINVAL for a bad value. */
int section_assign(struct config_section *section, const char *key, const char *value, struct arena *arena,
                   struct error *error);

/* Whether it says which JVMs it is for. */
bool section_has_selector(const struct config_section *section);
/* Whether it has an Action= that ends a JVM. */
bool section_has_action(const struct config_section *section);
/* Whether it may be meant to spare that process, whose container has no name to tell by. */
bool section_may_spare(const struct config_section *section, const struct process_info *process);

/* Does nothing unless the section is for that process. Only [Watch] is for NULL. */
void section_apply(const struct config_section *section, const struct process_info *process,
                   struct settings *settings);
void section_print(const struct config_section *section, FILE *out);
