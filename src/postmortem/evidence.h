/* Most logs record no build id, and a file of the right name from another build would give wrong frames.
 * These hold a file against whatever else the log says about the module. */
#pragma once

#include "native/elf-file.h"
#include "postmortem/crash-log.h"

/* Why the file cannot be the module, or NULL. */
const char *evidence_against(const struct crash_log *log, const char *module, const struct elf_file *file);

/* Whether it is the very file that was mapped, unchanged since. */
bool evidence_proves(const struct crash_log *log, const char *module, const struct elf_file *file);

/* What to add to the log's offsets to get the file's addresses. */
uint64_t evidence_bias(const struct crash_log *log, const struct elf_file *file);
