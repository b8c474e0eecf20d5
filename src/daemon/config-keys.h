/* What the configuration's reader shares with the table of its keys. */
#pragma once

#include "daemon/config.h"

struct config_section {
	const char *name;  /* NULL for [Watch]; empty for a [JVM] without one */
	const char *where; /* "FILE:LINE" of its first header */
	VECTOR(struct assignment) assignments;
};

/* Returns -ENOENT for a key that does not exist, and -EINVAL for a bad value. A positive result means that
 * the line counts, but that `error` has something to say about it. */
int config_assign(struct config *config, struct config_section *section, const char *key, const char *value,
                  struct error *error);

/* Whether the section says which JVMs it is for. */
bool config_section_selects(const struct config_section *section);
/* Whether it has an Action= that ends a JVM. */
bool config_section_acts(const struct config_section *section);
