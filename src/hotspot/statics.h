/* Static fields, which lie in their class's java.lang.Class. */
#pragma once

#include "hotspot/classes.h"

/* The address of one that this very class declares, and the object in it; or 0. */
uint64_t class_static_field(struct vm *vm, uint64_t klass, const char *field);
uint64_t class_static_reference(struct vm *vm, uint64_t klass, const char *field);

/* Appends the objects in the static fields of the class whose method the interpreter runs in that frame. */
void interpreted_frame_statics(struct vm *vm, uint64_t frame_base, struct address_vector *objects);
