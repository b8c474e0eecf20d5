#include "analysis/crash-evidence.h"

#include "base/text.h"

bool evidence_is_signal(const struct crash_evidence *evidence, const char *name)
{
	static const struct {
		const char *exception, *signal;
	} on_windows[] = {
		{"EXCEPTION_ACCESS_VIOLATION", "SIGSEGV"},
		{"EXCEPTION_IN_PAGE_ERROR", "SIGBUS"},
		{"EXCEPTION_ILLEGAL_INSTRUCTION", "SIGILL"},
	};
	for (size_t i = 0; i < ELEMENTS(on_windows); i++)
		if (streq(evidence->crash->signal, on_windows[i].exception))
			return streq(name, on_windows[i].signal);
	return streq(evidence->crash->signal, name);
}

/* A general protection fault reports address 0, whatever was touched. */
bool evidence_has_address(const struct crash_evidence *evidence)
{
	return evidence_is_signal(evidence, "SIGSEGV") && evidence->crash->has_fault_address &&
	       !starts_with(evidence->crash->code, "SI_");
}

bool evidence_is_near_null(const struct crash_evidence *evidence)
{
	return evidence_has_address(evidence) && evidence->crash->fault_address < NEAR_NULL;
}

bool evidence_shows_damaged_heap(const struct crash_evidence *evidence)
{
	return contains_any(evidence->crash->reason,
	                    STRINGS("double free", "free(): ", "malloc(): ", "realloc(): ", "corrupted ",
	                            "munmap_chunk", "Scudo ERROR")) ||
	       crashed_in_function(evidence->stack,
	                           STRINGS("malloc_printerr", "_int_malloc", "malloc_consolidate"));
}
