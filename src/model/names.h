/* The words that stand for the model's enums in JSON, text and the journal. */
#pragma once

#include "model/report.h"

struct names {
	const char *(*word)(int value);
	size_t count;
};

extern const struct names frame_kind_names, code_origin_names, wait_kind_names, owner_state_names,
	thread_role_names, finding_kind_names, cause_kind_names, progress_names, report_source_names,
	oom_scope_names, pool_kind_names;

/* NULL for a value that stands for "unknown". */
const char *name_of(const struct names *names, int value);
/* -EINVAL for an unknown word. */
int value_of(const struct names *names, const char *word);
