/* Java frames, as dumps write them. */
#pragma once

#include "postmortem/dumps/dump.h"

/* Takes "java.base/java.lang.Thread.run(Thread.java:840)" and its variants, without the "at". Returns NULL
 * for anything else. */
const struct frame *java_frame_parse(struct dump_set *set, const char *text);

/* The same for jhsdb's and jstack -F's "Main.work(int) @bci=11, line=8 (Interpreted frame)". */
const struct frame *java_frame_parse_forced(struct dump_set *set, const char *text);
