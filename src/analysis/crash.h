#pragma once

#include "model/report.h"

/* Writes the summary, advice and fingerprint of a crash finding, and finds its Java frame, from
 * finding->crash and the stack of its thread. It may be called again once frames have more names. */
void crash_describe(struct report *report, struct finding *finding);
const char *crash_fingerprint(struct report *report, const struct finding *finding);
