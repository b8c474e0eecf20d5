/* What the configuration comes to for one JVM. */
#pragma once

#include "base/timespan.h"
#include "model/rule.h"

#define SPAN_MIN_US (10 * MSEC)
#define SPAN_MAX_US (365 * DAY)

enum action {
	ACTION_NONE,
	ACTION_ABORT,
	ACTION_KILL,
};

/* Its strings belong to the configuration. */
struct settings {
	bool enabled;
	uint64_t interval_us, threshold_us;
	struct rule_list rules;
	uint64_t rate_burst, rate_interval_us;
	char **exec; /* arguments, or NULL */
	uint64_t exec_timeout_us;
	enum action action;
	bool spared_for_no_name; /* Action= is off, since there is no telling which sections are for it */
	bool act_on_stalls;
	uint64_t act_on; /* a bit for each enum cause_kind */
	uint64_t abort_timeout_us;
	const char *metrics_file; /* or NULL; the same for every JVM */
};

extern const struct settings default_settings;

void settings_done(struct settings *settings);
