/* What a class inherits, for code that must cope with classes that it does not know by name. */
#pragma once

#include "hotspot/classes.h"

/* Whether the class implements that interface, itself or through others. */
bool class_implements(struct vm *vm, uint64_t klass, const char *interface);

/* The nearest among `klass` and its superclasses that declares the field, or 0. */
uint64_t class_declaring(struct vm *vm, uint64_t klass, const char *field);
