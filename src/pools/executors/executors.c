#include "pools/executors/executors.h"

void executors_read(struct wait_context *context, struct pool_vector *pools, struct task_wait_vector *waits)
{
}
