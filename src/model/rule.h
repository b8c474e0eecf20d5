/* A user's say in which waits are stalls. Deadlocks, abandoned locks and crashes are always reported. */
#pragma once

#include "model/report.h"

enum rule_kind {
	RULE_IGNORE_THREAD, /* IgnoreThread= */
	RULE_IGNORE_FRAME,  /* IgnoreFrame= */
	RULE_WATCH_THREAD,  /* WatchThread= */
	RULE_WATCH_FRAME,   /* WatchFrame= */
};

struct rule {
	enum rule_kind kind;
	const char *pattern; /* for glob_matches, against a thread's name or a frame's label */
};

VECTOR_TYPE(rule_list, struct rule);

/* Whether an Ignore rule, or a Watch rule, matches the thread. The list may be NULL. */
bool rules_ignore(const struct rule_list *rules, const struct thread *thread);
bool rules_watch(const struct rule_list *rules, const struct thread *thread);
