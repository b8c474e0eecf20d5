#include "stack/sequel.h"

/* A call writes nothing to the stack, so it need not overwrite anything. */

enum sequel sequel_of_call(struct snapshot *snapshot, uint64_t return_address, struct return_slots slots)
{
	return SEQUEL_UNSURE;
}

enum sequel sequel_of_entry(struct snapshot *snapshot, uint64_t entry, struct return_slots slots)
{
	return SEQUEL_UNSURE;
}
