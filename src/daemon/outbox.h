/* Reports and recoveries on their way to the journal or stdout: one child at a time, in order, until stored.
 */
#pragma once

#include "daemon/manager.h"

/* A report that is stored, or is to be. */
struct dispatch {
	struct subject subject;
	struct record_list hangs; /* those that it is the first to tell of */
	int report_fd;
	bool post_mortem;
};
void dispatch_done(struct dispatch *dispatch);

/* Takes over the list and the descriptor. */
void outbox_add_report(struct manager *manager, struct dispatch dispatch);
/* `how` completes the summary: "the process has ended". */
void outbox_add_recovery(struct manager *manager, const struct subject *subject,
                         const struct hang_record *hang, const char *how);

/* Each report that waits holds memory and a descriptor, so there comes a point to make no more. */
bool outbox_is_full(const struct manager *manager);
void outbox_done(struct manager *manager);
