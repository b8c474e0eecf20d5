/* A report as JSON in a file, which is how it passes from one child to the next. Only children parse it. */
#pragma once

#include "model/report.h"

int report_file_write(int fd, const struct report *report);
/* From the start, and without moving the descriptor's offset. */
int report_file_read(int fd, struct report **ret);
