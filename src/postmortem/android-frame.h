/* Frames as Android writes them, in tombstones and in the traces of an ANR. */
#pragma once

#include "model/report.h"

/* The "function+distance" of a native frame. The name is NULL if it has none. */
struct android_symbol {
	const char *name;
	uint64_t distance;
	bool has_distance;
};

/* Takes what follows "#01 pc 00007891". It leaves a native frame's function for the caller to set. */
struct android_symbol android_frame_parse(struct arena *arena, uint64_t pc, const char *text,
                                          struct frame *frame);

/* Counts Android's own classes and libraries as the platform's. */
enum code_origin android_origin(const struct frame *frame);
