/* The rules for a crash in the JVM's own work. crash-advice.c gives them their order. */
#pragma once

#include "analysis/crash-evidence.h"

const char *advise_on_no_threads_left(const struct crash_evidence *evidence);
const char *advise_on_out_of_memory(const struct crash_evidence *evidence);
const char *advise_on_emulator(const struct crash_evidence *evidence);
const char *advise_on_compiler_bug(const struct crash_evidence *evidence);
const char *advise_on_vm_check(const struct crash_evidence *evidence);
const char *advise_on_replaced_jar(const struct crash_evidence *evidence);
const char *advise_on_fault_in_vm(const struct crash_evidence *evidence);
