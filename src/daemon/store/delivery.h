/* Writes one report or recovery to where it is wanted. It may block for good, so it runs in a child. */
#pragma once

#include "daemon/common/options.h"
#include "journal/send.h"

struct delivery {
	const struct daemon_options *options;
	int state_fd;
	int report_fd;            /* the JSON, or -1 */
	struct recovery recovery; /* if there is no report */
	size_t skip;              /* how much of the text earlier tries got onto stdout */
	bool tried_before;        /* so the journal may have it already */
	bool wait_for_journal;    /* fail rather than fall back on stderr */
};

enum delivery_outcome {
	DELIVERY_FAILED,
	DELIVERY_DROPPED,     /* by journald */
	DELIVERY_UNCONFIRMED, /* sent to a journal that we cannot read */
	DELIVERY_TO_STDERR,   /* which may lead nowhere */
	DELIVERY_STORED,      /* read back from the journal, or printed on stdout */
};

/* Kept up to date throughout, since the child may be ended at any moment. */
struct delivery_result {
	enum delivery_outcome outcome;
	size_t written;
	int error; /* a positive errno */
	bool loaded, journal_seen;
};

void delivery_run(const struct delivery *delivery, struct delivery_result *result);

/* Moves a kept report into the journal. Returns whether it is kept no longer. */
bool delivery_resend(int state_fd, const char *id);
