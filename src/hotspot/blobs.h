/* Where a piece of generated code keeps its instructions and, if it is a method, the records about them. */
#pragma once

#include "hotspot/vm.h"

uint64_t blob_code_start(struct vm *vm, uint64_t blob);
bool blob_is_deoptimisation_handler(struct vm *vm, uint64_t blob, uint64_t pc);

/* The entry for the pc in a method's table, or if `approximate` for the next recorded address; or 0. */
uint64_t blob_find_entry(struct vm *vm, uint64_t blob, uint64_t pc, bool approximate);
/* The record that a field of such an entry leads to, or 0. */
uint64_t blob_record(struct vm *vm, uint64_t blob, uint64_t entry, const char *field);

/* One call, inlined or not. */
struct scope {
	uint64_t caller, locals, monitors; /* records, or 0 */
	uint64_t method;
	int bci;
};

struct scope blob_read_scope(struct vm *vm, uint64_t blob, uint64_t record);
