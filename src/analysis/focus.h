/* Which threads are worth another look. Each set has whoever those wait for too, and the caller frees it. */
#pragma once

#include "analysis/analysis.h"

/* Those that could come to be a finding. */
struct tid_set focus_on_suspects(const struct analysis *analysis);
/* The same, but for those in a young wait for a lock, which a watcher nominates once it is old. */
struct tid_set focus_after_survey(const struct analysis *analysis);
/* Those that may only be slow, which a longer window would show. */
struct tid_set focus_on_unsettled(const struct analysis *analysis);
/* The suspects whose waits have lasted so far, and are old enough. */
struct tid_set focus_on_lasting(const struct analysis *analysis);
/* Those that are a deadlock, an abandoned lock or a crash if a second read bears it out. */
struct tid_set focus_on_unconfirmed(const struct analysis *analysis);
/* After analysis_conclude: the suspects that are in no finding. */
struct tid_set focus_on_undecided(const struct analysis *analysis);
