#include "pools/lenders/resources.h"

void resources_read(struct wait_context *context, struct pool_vector *pools)
{
}
