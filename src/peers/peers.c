#include "peers/peers.h"

void peer_read(struct wait_context *context, struct snapshot_thread *thread)
{
}
