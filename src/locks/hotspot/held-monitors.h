#pragma once

#include "stack/snapshot.h"

/* Gives each owner of a contended monitor its `holds`. Call it once, after every wait is known. */
void mark_held_monitors(struct snapshot *snapshot);
