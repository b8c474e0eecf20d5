#include "loops/loops.h"

void loop_read(struct wait_context *context, struct snapshot_thread *thread)
{
}
