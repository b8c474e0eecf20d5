/* The static fields of a class that is known only by a frame. */
#pragma once

#include "hotspot/classes.h"

/* Appends the objects in the static fields of the class whose method the interpreter runs in that frame. */
void interpreted_frame_statics(struct vm *vm, uint64_t frame_base, struct address_vector *objects);
