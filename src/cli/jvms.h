/* Finds the JVMs that are running now. */
#pragma once

#include "model/report.h"

struct jvm {
	struct process_info process;
	unsigned threads;
};

struct jvm_list {
	VECTOR(struct jvm) jvms; /* by ascending pid */
	unsigned denied;         /* processes that we may not look into */
	struct arena arena;
};

/* `unit` may be NULL for all. Logs its own error. */
int jvm_list_find(struct jvm_list *list, const char *unit);
void jvm_list_done(struct jvm_list *list);

/* What to add to a message about an incomplete list: "" or "; N processes ...". */
const char *jvm_list_caveat(struct jvm_list *list);

/* As systemctl reads a name: ".service" may be left out, and * and ? match. */
bool unit_matches(const char *pattern, const char *unit);
