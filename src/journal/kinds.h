/* The kinds of journal entry: each value of JHANG_KIND, and its MESSAGE_ID. */
#pragma once

#include "model/report.h"

#define KIND_OOM "oom"
#define KIND_RECOVERED "recovered"
#define KIND_DUMP "dump"

struct entry_kind {
	const char *name; /* NULL ends the table */
	const char *message_id;
};
extern const struct entry_kind entry_kinds[];

/* That of a report, by its gravest finding and whether it is on a kill for memory. */
const char *entry_kind_name(enum finding_kind gravest, bool is_oom);
const char *entry_message_id(const char *name);
