/* Writes one report or recovery to where it is wanted. It may block for good, so it runs in a child. */
#pragma once

#include "daemon/daemon.h"
#include "journal/send.h"

struct delivery {
	const struct daemon_options *options;
	int report_fd;            /* the JSON, or -1 */
	struct recovery recovery; /* if there is no report */
	size_t skip;              /* how much of the text earlier tries got onto stdout */
	bool wait_for_journal;    /* fail rather than fall back on stderr */
};

/* Kept up to date throughout, since the child may be ended at any moment. */
struct delivery_result {
	size_t written;
	int error; /* a positive errno */
	bool loaded, journal_seen;
};

/* Returns an exit status. */
int delivery_run(const struct delivery *delivery, struct delivery_result *result);
