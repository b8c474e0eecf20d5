/* HotSpot follows frame pointers, so its log skips or loses the callers of optimised code, which are the
 * frames that matter most. The log has the registers and the top of the stack too, and with the binaries'
 * unwind tables those give the innermost callers back. */
#pragma once

#include "native/elf-file.h"
#include "postmortem/crash-log.h"

/* The file of a frame's module, or NULL. */
typedef const struct elf_file *file_finder(void *context, const struct frame *frame);

/* Adds them to the first thread's stack. For a log from another CPU than jhang's own, that is at most the
 * one that a link register names. */
void recover_callers(const struct crash_log *log, file_finder *find_file, void *context);
bool can_unwind_log(const struct crash_log *log);

/* HotSpot goes on from the frame pointer, and so skips a function that called nowhere. Returns whether that
 * was added, as the second frame. */
bool recover_from_link_register(const struct crash_log *log);
