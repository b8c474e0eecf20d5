/* Reports and recoveries on their way to the journal or stdout: one child at a time, in order, until stored.
 * A report that the journal does not take is kept in the state directory instead. */
#pragma once

#include "daemon/store/resend.h"

struct outbox {
	struct service *service;
	const struct state *state;
	struct resender *resender;
	/* Gets each report that is stored, or is written to where that cannot be checked. */
	pending_report_handler *on_written;
	void *context;
	bool journal_seen; /* a journald has been listening at some time */

	/* The rest is outbox.c's. */
	VECTOR(struct parcel *) parcels; /* oldest first */
	size_t handed_over;              /* reports that on_written has got, and that are not yet released */
	struct worker *worker;
	sd_event_source *retry;
};

/* Takes over the list and the descriptor. */
void outbox_add_report(struct outbox *outbox, struct pending_report pending);
/* `how` completes the summary: "the process has ended". */
void outbox_add_recovery(struct outbox *outbox, const struct subject *subject, const struct hang_record *hang,
                         const char *how);

/* How many entries have yet to be written. */
size_t outbox_count(const struct outbox *outbox);
/* Each report that waits holds memory and a descriptor, so there comes a point to make no more. One that
 * on_written has got counts until outbox_release is called for it. */
bool outbox_is_full(const struct outbox *outbox);
void outbox_release(struct outbox *outbox);

/* Keeps the reports that are still waiting. */
void outbox_done(struct outbox *outbox);
