/* Connections that wait on a listening socket through the whole window. */
#pragma once

#include "inspect/looker.h"

struct backlog;

/* At the start of the window. It may return NULL. */
struct backlog *backlog_begin(struct looker *looker);
/* At its end, after the last look: adds the notes to the report, and frees it. */
void backlog_end(struct looker *looker, struct backlog *backlog);
