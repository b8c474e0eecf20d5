/* What an hs_err log says of the JVM and of the machine that it ran on. */
#pragma once

#include "postmortem/crash-log.h"

/* These take the text after "JRE version:", "Java VM:" and "Host:". */
void hs_err_parse_jre(struct crash_log *log, const char *text);
void hs_err_parse_vm(struct crash_log *log, const char *text);
void hs_err_parse_host(struct crash_log *log, const char *text);

/* Finds the launcher, the C library and an emulator in the memory map. */
void hs_err_read_maps(struct crash_log *log);
