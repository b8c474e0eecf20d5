/* One check of a watched process for hangs: what its inspector is asked, and what the answer says of its
 * hangs. */
#pragma once

#include "daemon/watch/watch.h"

/* `done` gets the watch, and must call hang_check_end. */
int hang_check_start(struct watch *watch, inspector_handler *done);
/* Also cancels one that is under way, and does nothing if there is none. */
void hang_check_end(struct watch *watch);

/* Brings the hangs and the tracker up to date. */
struct hang_news hang_check_conclude(struct watch *watch, const struct digest *digest);

/* Logs the hangs that get no report, for want of room or because of the rate limit. */
void hang_check_log_omissions(struct watch *watch, const struct digest *digest, const struct hang_news *news);
/* Logs only the first of a series, and none for a process that is ending. */
void hang_check_note_failure(const struct watch *watch, const char *failure);
