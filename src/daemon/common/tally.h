/* What has happened since the daemon started, for its metrics. */
#pragma once

#include "daemon/common/subject.h"

/* The end of a JVM that Action= brought about, beside the kinds of entry that tell of one. */
#define DEATH_BY_ACTION "action"

struct count {
	const char *name; /* lasts for good */
	uint64_t value;
};
VECTOR_TYPE(counts, struct count);

struct last_death {
	const char *kind;
	struct subject subject;
	uint64_t time_us; /* since the epoch */
};

struct tally {
	struct counts reports, deaths, actions;
	uint64_t failed_inspections;
	/* One for each program and kind, the latest last. The oldest give way. */
	VECTOR(struct last_death) last_deaths;
};

/* Every count starts at 0, since Prometheus sees no rise in a series that begins at 1. */
void tally_init(struct tally *tally);
void tally_done(struct tally *tally);

void tally_count(struct counts *counts, const char *name);
void tally_death(struct tally *tally, const char *kind, const struct subject *subject);
