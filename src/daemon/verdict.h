/* What a child tells the daemon of a report: flat data in shared memory. The report itself goes in a memfd.
 */
#pragma once

#include "inspect/inspect.h"

#define VERDICT_FINDINGS_MAX 64
#define VERDICT_TIDS_MAX (256 * KIB) /* pages that are not written cost nothing */

struct tid_range {
	uint32_t first, count;
};

/* A finding, in as few words as the daemon needs. */
struct finding_brief {
	enum finding_kind kind;
	enum progress progress;
	uint64_t duration_us;
	char report_id[64], fingerprint[64], summary[512];
};
void finding_brief_sanitise(struct finding_brief *brief);

struct verdict_finding {
	struct finding_brief brief;
	struct tid_range threads, blocked;
};

struct verdict {
	struct error error; /* if the child failed */
	struct {
		struct verdict_finding items[VERDICT_FINDINGS_MAX];
		size_t count;
	} findings;
	struct tid_range undecided;
	pid_t debugger; /* the thread that serves a Java debugger, if there are findings and one is attached
	                 */
	uint32_t tid_count;
	pid_t tids[VERDICT_TIDS_MAX];
};

struct tid_range verdict_add_tids(struct verdict *verdict, const pid_t *tids, size_t count);
struct tid_list verdict_tids(const struct verdict *verdict, struct tid_range range);

/* In the child. */
void verdict_describe(struct verdict *verdict, const struct report *report);
/* In the daemon: a target may have corrupted the child, and must not reach further. */
void verdict_sanitise(struct verdict *verdict);
