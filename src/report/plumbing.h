/* Tells the frames that say what a thread is doing from those of the machinery around it. */
#pragma once

#include "model/report.h"

/* Indexes into a thread's frames, in rising order. */
struct frame_selection {
	unsigned *items;
	size_t count;
};

/* `fault` is the finding that the thread is at fault in, or NULL. Never leaves out every frame. */
void select_telling_frames(const struct thread *thread, const struct finding *fault,
                           struct frame_selection *ret);
