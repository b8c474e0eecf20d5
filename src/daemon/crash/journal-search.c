#include "daemon/crash/journal-search.h"

#include "base/utf8.h"

sd_journal *journal_search(const char *const *matches)
{
	_cleanup_(sd_journal_closep) sd_journal *journal = NULL;
	if (sd_journal_open(&journal, SD_JOURNAL_LOCAL_ONLY) < 0 ||
	    (sd_journal_has_runtime_files(journal) <= 0 && sd_journal_has_persistent_files(journal) <= 0))
		return NULL;
	for (; *matches; matches++)
		if (sd_journal_add_match(journal, *matches, 0) < 0)
			return NULL;
	return TAKE_PTR(journal);
}

bool journal_step_back(sd_journal *journal, uint64_t since)
{
	/* Nobody sets the monotonic clock. Asking for it fails for an entry from another boot. */
	uint64_t logged_at;
	return sd_journal_previous(journal) > 0 &&
	       sd_journal_get_monotonic_usec(journal, &logged_at, NULL) >= 0 && logged_at >= since;
}

const char *journal_text(sd_journal *journal, const char *field, struct arena *arena)
{
	const void *data;
	size_t size;
	if (sd_journal_get_data(journal, field, &data, &size) < 0)
		return NULL;
	return utf8_repair(arena, data, size) + strlen(field) + strlen("=");
}
