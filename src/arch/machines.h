/* The CPUs that a crash log can come from, whichever jhang itself runs on. */
#pragma once

#include "base/macros.h"

struct machine {
	uint16_t elf_machine;
	const char *const *names; /* as HotSpot and Android begin them */
	const char *pc, *sp;
	size_t instruction_unit; /* in bytes, as hs_err logs group them */
	size_t largest_page;
	const char *link; /* where a call leaves its return address, as hs_err logs name it */
};

/* NULL for a name that is not known. */
const struct machine *machine_named(const char *name);
/* What to assume of a log that does not name its CPU. */
extern const struct machine unknown_machine;

/* These take a lower-case name from any of those CPUs. */
bool names_a_register(const char *name);
bool names_the_pc(const char *name);
bool names_the_sp(const char *name);
