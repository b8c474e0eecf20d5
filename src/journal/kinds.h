/* The kinds of journal entry: each value of JHANG_KIND, and its MESSAGE_ID. */
#pragma once

#define KIND_RECOVERED "recovered"
#define KIND_DUMP "dump"

struct entry_kind {
	const char *name; /* NULL ends the table */
	const char *message_id;
};
extern const struct entry_kind entry_kinds[];

const char *entry_message_id(const char *name);
