/* Native frames, as gdb, pstack, eu-stack and Android write them. */
#pragma once

#include "postmortem/dumps/dump.h"

/* What follows the "#3" of a line; NULL if it does not start so. */
const char *skip_frame_number(const char *line);

/* Takes a line that starts with a frame's number. Returns NULL if it is no frame. If the frame's arguments
 * show what the thread waits for, that goes into `awaited`. */
const struct frame *native_frame_parse(struct dump_set *set, const char *line, struct dump_lock *awaited);

/* For a stack whose frames do not all name their library: tells HotSpot's frames by their neighbours. */
void native_frames_find_vm(struct dump_set *set, struct thread *thread);
