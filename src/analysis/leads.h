/* Nobody holds a condition variable, so a stall on one has no culprit. Its leads say where to look next. */
#pragma once

#include "model/report.h"

/* The thread whose wait the finding ends in, if that is for a signal from nobody in particular; else NULL. */
const struct thread *finding_awaits_signal(const struct report *report, const struct finding *finding);

/* For such a finding. `mutex` is NULL if the wait has none, or it is not known. */
void leads_add(struct report *report, struct finding *finding, const struct companion_mutex *mutex);
