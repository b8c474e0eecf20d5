/* Tells the frames that say what a thread is doing from those of the machinery around it. */
#pragma once

#include "report/outline.h"

/* `fault` is the finding that the thread is at fault in, or NULL. Never leaves out every frame. */
void select_telling_frames(const struct thread *thread, const struct finding *fault,
                           struct frame_selection *ret);

/* A Java frame that the JDK's own stack traces leave out, such as that of a lambda's generated class. */
bool is_java_plumbing(const struct frame *frame);

/* A long C++ name without its template arguments and, if need be, its parameters. */
const char *shorten_function(struct arena *arena, const char *name);
