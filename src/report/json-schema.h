/* Which JSON key holds which member of the model. The writer and the reader share these tables, so what one
 * writes the other reads; lists and nested objects are their own business. */
#pragma once

#include "base/json.h"
#include "model/names.h"

enum field_type {
	FIELD_STRING,
	FIELD_BOOL,
	FIELD_INT,     /* any 32-bit integer that is never negative */
	FIELD_INDEX,   /* the same, but 0 is a value and -1 is unknown: a frame's index, a uid */
	FIELD_TID,     /* negative for a thread that the kernel does not know */
	FIELD_U64,     /* a JSON number */
	FIELD_ADDRESS, /* "0x..." */
	FIELD_TIME,    /* "2026-12-25T09:30:00.123Z" */
	FIELD_ENUM,
};

struct field {
	const char *key; /* NULL ends a table */
	enum field_type type;
	size_t offset;
	bool always;               /* written even if it is false, 0 or NULL */
	const struct names *names; /* of a FIELD_ENUM */
	size_t flag_offset;        /* of the bool that says whether an address is known; 0 for none */
};

extern const struct field report_fields[], process_fields[], capture_fields[], finding_fields[],
	lead_fields[], note_fields[], pool_fields[], crash_fields[], oom_fields[], recovered_fields[],
	thread_fields[], wait_fields[], held_monitor_fields[], frame_fields[];
/* All that is written of a thread that has another's stack and wait. */
extern const struct field bare_thread_fields[];
