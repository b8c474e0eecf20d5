/* jhang.conf: its sections, and the settings that follow from them for one JVM. */
#pragma once

#include "config/settings.h"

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

/* Notes that a file or a folder which should have been part of it cannot be read. */
void config_note_unreadable(struct config *config, const char *path, int error);
/* Call after the last file, which may have completed a section. Warns of those that will have no effect. */
void config_check_sections(struct config *config);

/* With a NULL process, the settings of [Watch] alone. */
struct settings config_settings(const struct config *config, const struct process_info *process);

/* A line that was ignored may have been meant to spare a JVM, so none is ended meanwhile. */
static inline bool config_withholds_action(const struct config *config)
{
	return config->broken || config->has_unknown_key;
}

/* Every line that counts, as it was understood. */
void config_print(const struct config *config, FILE *out);
