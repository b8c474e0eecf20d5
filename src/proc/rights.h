/* The kernel's check of a user's rights to a file, done by hand: switching to the user would take CAP_SETUID.
 */
#pragma once

#include "proc/task.h"

/* `right` is R_OK or X_OK. The descriptor may be an O_PATH one. */
bool user_has_right(const struct task_status *user, int fd, int right);
