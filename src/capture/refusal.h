/* Why a process cannot be inspected, and what to do about it. */
#pragma once

#include "base/log.h"

/* Checks that the pid names a 64-bit user process that is alive. Returns a live thread of it. */
pid_t refusal_check_process(int proc_fd, pid_t pid, struct error *error);

/* Explains a failure to open or read the process. Returns `code`. proc_fd may be negative. */
int refusal_explain(int proc_fd, pid_t pid, int code, struct error *error);
