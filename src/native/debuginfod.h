#pragma once

#include "model/report.h"

enum debuginfod_artifact {
	DEBUGINFOD_EXECUTABLE,
	DEBUGINFOD_DEBUGINFO,
};

/* Asks the servers in $DEBUGINFOD_URLS, and returns a descriptor. Any failure other than "no such file"
 * is noted in the report. */
int debuginfod_fetch(enum debuginfod_artifact artifact, const char *build_id, struct report *report);
