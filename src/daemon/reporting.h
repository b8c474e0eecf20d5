/* The way of a report: it is stored, then Exec= runs, and then its hangs are cleared for Action=. */
#pragma once

#include "daemon/act/clearance.h"
#include "daemon/act/hook.h"
#include "daemon/store/outbox.h"

struct reporting {
	struct state state;
	struct resender resender;
	struct outbox outbox; /* the way in */
	struct hooks hooks;
	struct clearance clearance;
};

void reporting_init(struct reporting *reporting, struct service *service, const struct watch_list *watches);
/* Takes up what an earlier daemon has left: its kept reports, and the hangs that it reported. It fails
 * only if --state-dir cannot be used. */
int reporting_resume(struct reporting *reporting, struct saved_hangs *ret_hangs, struct error *error);
/* Call once no child is left. */
void reporting_done(struct reporting *reporting);
