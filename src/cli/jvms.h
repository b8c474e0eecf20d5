/* Finds the JVMs that are running now. */
#pragma once

#include "model/report.h"

struct jvm {
	struct process_info process;
	unsigned threads;
};

/* Which JVMs are wanted. */
struct jvm_choice {
	enum {
		CHOOSE_ALL,
		CHOOSE_UNIT,
		CHOOSE_CONTAINER,
		CHOOSE_POD
	} by;
	const char *pattern;
};

struct jvm_list {
	VECTOR(struct jvm) jvms; /* by ascending pid */
	unsigned denied;         /* processes that we may not look into */
	struct arena arena;
};

/* Logs its own error. */
int jvm_list_find(struct jvm_list *list, const struct jvm_choice *choice);
void jvm_list_done(struct jvm_list *list);

/* What to add to a message about an incomplete list: "" or "; N processes ...". */
const char *jvm_list_caveat(struct jvm_list *list);

/* As systemctl reads a name: ".service" may be left out, and * and ? match. */
bool unit_matches(const char *pattern, const char *unit);
