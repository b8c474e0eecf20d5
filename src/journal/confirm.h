/* Whether journald has stored an entry. It drops them in silence when it is full or limits their rate. */
#pragma once

#include "base/macros.h"

/* What tells one of jhang's entries from all others. The fingerprint may be NULL. */
struct entry_key {
	const char *id, *kind, *fingerprint;
};

enum entry_fate {
	ENTRY_STORED,
	ENTRY_MISSING,    /* journald has dealt with all that was sent, and does not have it */
	ENTRY_PENDING,    /* journald does not answer, so it may yet turn up */
	ENTRY_UNREADABLE, /* we cannot read the journal, so there is no telling */
};

/* Whether a journald listens. libsystemd reports success when none does. */
bool journal_is_available(void);

/* Gives journald up to 3 seconds to catch up, and then looks the entry up. */
enum entry_fate journal_confirm(const struct entry_key *key);
