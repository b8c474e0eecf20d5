/* The way of a crash: an autopsy finds it, its repeats are folded, and its report goes to the outbox. */
#pragma once

#include "daemon/crash/autopsy.h"
#include "daemon/crash/crash-loop.h"
#include "daemon/store/outbox.h"

struct crashes {
	struct autopsies autopsies; /* the way in */
	struct crash_loops loops;
	struct outbox *outbox;
};

void crashes_init(struct crashes *crashes, struct service *service, struct outbox *outbox);
/* Whether any may yet reach the outbox. */
bool crashes_pending(const struct crashes *crashes);
void crashes_done(struct crashes *crashes);
