/* The hangs of one process from digest to digest: which are new, which go on and which have ended. No I/O.
 */
#pragma once

#include "config/settings.h"
#include "daemon/common/digest.h"
#include "daemon/watch/tracker.h"

#define HANG_CAUSES_MAX 32

/* The part of a hang that outlives the daemon. */
struct hang_record {
	struct finding_brief finding;  /* as it was reported */
	unsigned index;                /* in that report */
	uint64_t began_at;             /* CLOCK_MONOTONIC */
	pid_t causes[HANG_CAUSES_MAX]; /* padded with 0 */
	char cause[32];                /* the name of its cause as it was reported, or empty */
};
VECTOR_TYPE(record_list, struct hang_record);

struct hang {
	struct hang_record record;
	unsigned serial;
	/* As of the last inspection that found it. No action rests on the record alone, so these are not
	 * stored. */
	enum cause_kind cause;
	bool has_plain_stall;
	unsigned absorbed_by; /* the serial of a hang that it has become part of, or 0 */
	size_t members;       /* how many threads it has claimed in the tracker */
	unsigned misses;      /* inspections that have not found it, since the last that did */
	bool announced;       /* false while the rate limit holds its report back */
	bool over;
	bool seen;          /* by the last inspection */
	bool stored;        /* its report is, and the program for it has run */
	uint64_t stored_at; /* on the tracker's clock */
	bool acted_on;
	unsigned doubts; /* how many more looks must find it stuck, since one found it working */
};

struct announcement {
	uint64_t at, fingerprint;
	enum finding_kind kind;
};

struct hangs {
	VECTOR(struct hang) open;
	VECTOR(struct announcement) recent;
	unsigned last_serial, rechecks;
	uint64_t checked_at; /* on the tracker's clock */
};
void hangs_done(struct hangs *hangs);

/* Takes over a hang that an earlier daemon reported. */
void hangs_restore(struct hangs *hangs, const struct hang_record *record);

/* The open hang that a finding is about, or NULL. */
struct hang *hangs_find(struct hangs *hangs, const struct digest *digest,
                        const struct digest_finding *finding);

/* Whether an inspection could show that a hang has ended, or let a report or an action through. */
bool hangs_need_look(const struct hangs *hangs, const struct tracker *tracker,
                     const struct settings *settings);

struct hang_news {
	struct record_list begun, ended;
	unsigned held_back;  /* new hangs that are over the rate limit */
	unsigned unreported; /* hangs that were, and have ended */
};
void hang_news_done(struct hang_news *news);

/* `now` is CLOCK_MONOTONIC. */
struct hang_news hangs_update(struct hangs *hangs, struct tracker *tracker, const struct digest *digest,
                              const struct settings *settings, uint64_t now);

bool hangs_is_open(const struct hangs *hangs, const struct hang_record *record);
void hangs_mark_stored(struct hangs *hangs, const struct tracker *tracker, const struct hang_record *record);
/* A hang over which the settings have the process ended now, or NULL. Each is returned once, and only after
 * an inspection that began when its report was stored, since the program that ran for it may have cured it.
 */
const struct hang *hangs_take_fatal(struct hangs *hangs, const struct settings *settings);
