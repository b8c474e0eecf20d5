/* Threads by their ids. One that the kernel does not know has a negative id, and none has 0. */
#pragma once

#include "base/map.h"

struct tid_list {
	pid_t *items;
	size_t count;
};

bool tid_list_has(const struct tid_list *list, pid_t tid);

/* A zeroed set is empty. */
struct tid_set {
	struct map members;
	size_t count;
};

void tid_set_done(struct tid_set *set);
bool tid_set_has(const struct tid_set *set, pid_t tid);
/* Returns false if it was there already. */
bool tid_set_add(struct tid_set *set, pid_t tid);
void tid_set_remove(struct tid_set *set, pid_t tid);
