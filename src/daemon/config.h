/* jhang.conf: its sections, and the settings that follow from them for one JVM. */
#pragma once

#include "base/log.h"
#include "base/timespan.h"
#include "model/rule.h"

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
	bool act_on_stalls;
	uint64_t abort_timeout_us;
};
void settings_done(struct settings *settings);

#define SPAN_MIN_US (10 * MSEC)
#define SPAN_MAX_US (365 * DAY)

/* A zeroed configuration gives the defaults. */
struct config {
	struct arena arena;
	VECTOR(struct config_section *) sections;
	VECTOR(const char *) warnings; /* "FILE:LINE: ..." */
	bool broken;                   /* something that was meant to apply could not be read */
	bool has_unknown_key;
	uint64_t forced_interval_us, forced_threshold_us; /* from the command line, or 0 */
};
void config_done(struct config *config);

/* Adds one file's text. Whatever is wrong with it becomes a warning. */
void config_parse(struct config *config, const char *file, const char *text, size_t size);

/* Reads `path`, or with NULL the system's file, and its drop-ins. Fails only if `path` cannot be read. */
int config_load(struct config *config, const char *path, struct error *error);

/* With a NULL process, the settings of [Watch] alone. */
struct settings config_settings(const struct config *config, const struct process_info *process);

/* A line that was ignored may have been meant to spare a JVM, so none is ended meanwhile. */
static inline bool config_withholds_action(const struct config *config)
{
	return config->broken || config->has_unknown_key;
}

/* Every line that counts, as it was understood. */
void config_print(const struct config *config, FILE *out);
