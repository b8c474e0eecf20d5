/* What is known of the end of a process, apart from any log that it left. Times are CLOCK_MONOTONIC. */
#pragma once

#include "daemon/common/digest.h"

/* The last that a child read in a JVM. */
struct heap_note {
	uint64_t used, max; /* bytes */
	uint64_t read_at;
	char jvm_version[64], main_class[256];
};

struct ending {
	int status;    /* as from waitpid(), or negative if the kernel did not tell */
	int oom_kills; /* in its cgroup since `alive_at`, or negative if they were not counted */
	pid_t tid;     /* its first thread that still ran, by which the kernel's log names it */
	uint64_t alive_at, ended_at;
	uint64_t resident;     /* bytes, at `alive_at` */
	uint64_t memory_limit; /* of its cgroup, or 0 */

	bool is_jvm;
	struct heap_note heap;
	/* The gravest that was reported and had not ended. Without one, its report_id is empty. */
	struct finding_brief hang;
};
