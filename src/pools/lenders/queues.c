#include "pools/lenders/queues.h"

void queues_read(struct wait_context *context, struct pool_vector *pools)
{
}
