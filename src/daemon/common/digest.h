/* What a child tells the daemon of a report: flat data in shared memory. The report itself goes in a memfd.
 */
#pragma once

#include "analysis/standstills.h"
#include "inspect/inspect.h"

/* Pages that are not written cost nothing. */
#define DIGEST_FINDINGS_MAX (16 * KIB)
#define DIGEST_TIDS_MAX (256 * KIB)
#define DIGEST_STANDSTILLS_MAX (16 * KIB)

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

struct digest_finding {
	struct finding_brief brief;
	struct tid_range threads, blocked;
	enum cause_kind cause;
	bool has_plain_stall;
};

struct digest {
	struct error error; /* if the child failed */
	struct {
		struct digest_finding items[DIGEST_FINDINGS_MAX];
		size_t count;
	} findings;
	size_t findings_omitted; /* the least grave, for want of room */
	struct tid_range undecided;
	struct {
		struct standstill items[DIGEST_STANDSTILLS_MAX];
		size_t count;
	} standstills;
	bool needs_surveys, oom;
	uint64_t heap_used, heap_max;
	uint64_t cpu_us; /* that the inspection took */
	pid_t debugger;  /* the thread that serves a Java debugger, if there are findings and one is attached
	                  */
	uint32_t tid_count;
	pid_t tids[DIGEST_TIDS_MAX];
};

struct tid_range digest_add_tids(struct digest *digest, const pid_t *tids, size_t count);
struct tid_list digest_tids(const struct digest *digest, struct tid_range range);

/* In the child. */
void digest_describe(struct digest *digest, const struct report *report);
/* In the daemon: a target may have corrupted the child, and must not reach further. */
void digest_sanitise(struct digest *digest);
