/* Reads what others have logged about a process that has just ended. */
#pragma once

#include <systemd/sd-journal.h>

#include "base/arena.h"
#include "base/timespan.h"

/* How long an entry may take to show in the journal. */
#define JOURNAL_LAG_US (2 * SEC)

/* This machine's entries that have each "FIELD=value" of the list. NULL if there is no journal. */
sd_journal *journal_search(const char *const *matches);
/* To the entry before. False unless it was logged in this boot, and not before `since` on CLOCK_MONOTONIC. */
bool journal_step_back(sd_journal *journal, uint64_t since);
/* A field of the current entry, or NULL. */
const char *journal_text(sd_journal *journal, const char *field, struct arena *arena);
