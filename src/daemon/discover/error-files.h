/* Finds -XX:ErrorFile wherever a JVM takes its options from. */
#pragma once

#include "daemon/watch/crash-site.h"

/* Adds those among NUL-separated arguments. */
void error_files_parse(struct error_files *files, const char *arguments, size_t size);
/* From the command line, the environment and the option files they name. It can block: call it in a child. */
void error_files_read(int proc_fd, pid_t tid, struct error_files *files);
