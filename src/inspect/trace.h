/* The kernel keeps no counts for an unmounted thread, and one that has woken and parked again may look just
 * as before. So it is taken to have run, unless one of several kinds of evidence rules that out. */
#pragma once

#include "analysis/standstills.h"
#include "stack/snapshot.h"

/* Hashes of the kernel's counts for threads that a virtual thread cannot wake without; 0 if one is awake. */
struct witnesses {
	uint64_t carriers;
	uint64_t unblocker; /* which passes on every release of a monitor to an unmounted waiter */
	bool has_carriers;
};

struct witnesses witnesses_read(struct snapshot *snapshot);
/* Keeps those that have slept from one read to the other. */
struct witnesses witnesses_through(const struct witnesses *before, const struct witnesses *after);

/* What one look found. A zeroed one rules nothing out. */
struct trace {
	uint32_t status;
	uint64_t monitor;
	uint64_t mark;
	bool shows_waking;  /* in its mark */
	bool needs_carrier; /* one of those among the witnesses */
	uint32_t collections;
	unsigned age; /* as from chunk_age() */
	struct witnesses witnesses;
};

/* Of a thread whose stack has just been taken. The caller adds the witnesses. */
struct trace trace_read(struct snapshot *snapshot, const struct snapshot_thread *thread);
uint64_t trace_mark(struct snapshot *snapshot, const struct snapshot_thread *thread);

/* Whether no carrier has run in between. */
bool trace_shows_idle_carriers(const struct trace *before, const struct trace *now);
bool trace_rules_out_running(const struct trace *before, const struct trace *now);
/* Notes the same evidence for the next inspection. Returns for how long earlier ones rule running out. */
uint64_t trace_note(const struct trace *trace, pid_t tid, struct standstills *standstills);
