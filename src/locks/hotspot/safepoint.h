#pragma once

#include "stack/snapshot.h"

/* Whether it runs Java or VM code, and so must stop itself when the JVM asks. */
bool holds_up_safepoint(struct vm *vm, const struct snapshot_thread *thread);
