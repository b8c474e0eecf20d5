/* What is known of an address in native code. Each is worked out once, and kept in the snapshot. */
#pragma once

#include "stack/snapshot.h"

const struct native_site *site_at(struct snapshot *snapshot, uint64_t pc, bool is_return_address);

/* The function of that return address, with no line and no inlined calls. */
const struct native_site *site_without_place(struct snapshot *snapshot, uint64_t pc);
