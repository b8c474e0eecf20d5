/* Names a bug so that it gets the same name in another process or on another host. */
#pragma once

#include "model/report.h"

/* A hash of the innermost frames of the application's own code, from frame `first` outwards. It leaves out
 * what differs between runs: addresses, lines, inlining, the platform's frames, generated class names. */
uint64_t fingerprint_stack(const struct thread *thread, size_t first);

/* The same from the innermost frame, with the kind of wait. */
uint64_t fingerprint_wait(const struct thread *thread);

const char *fingerprint_text(struct arena *arena, uint64_t hash);
