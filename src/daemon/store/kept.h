/* Reports that the journal is not known to have: reports/ID.json in the state directory. */
#pragma once

#include "base/vector.h"

/* For messages. The caller frees them. */
char *kept_folder_path(const char *state_path);
char *kept_report_path(const char *state_path, const char *id);

/* Copies the report there. Returns -EDQUOT if the folder has its fill: none is dropped to make room, since a
 * JVM may have been ended on the strength of it. */
int kept_add(int state_fd, const char *id, int report_fd);
/* Returns a descriptor to read it from. */
int kept_open(int state_fd, const char *id);
void kept_remove(int state_fd, const char *id);

struct kept_report {
	char id[64];
	uint64_t size, kept_at;
};
VECTOR_TYPE(kept_reports, struct kept_report);

/* The oldest first. */
void kept_list(int state_fd, struct kept_reports *ret);
