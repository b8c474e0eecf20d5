/* The daemon's own log lines. They wait in a short queue while stderr is full, since a write would block. */
#pragma once

#include "base/log.h"

void log_queued(int priority, const char *format, ...) _printf_(2, 3);

/* Writes what stderr takes without waiting. */
void log_queue_flush(void);

/* While a child writes a report, which may go to the same pipe and must stay in one piece. */
void log_queue_hold(bool hold);
