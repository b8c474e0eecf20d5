/* What a method's bytecodes say of its loops. */
#pragma once

#include "hotspot/code.h"

/* Whether the compiled method, as it was written, has a while loop and can return. */
bool code_was_meant_to_end(struct vm *vm, const struct java_code *code);

/* Whether the interpreter is at a jump to itself. The JVM never compiles that: it is no jump backwards. */
bool interpreter_jumps_in_place(struct vm *vm, const struct registers *registers);
