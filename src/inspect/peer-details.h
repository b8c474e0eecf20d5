/* The peers of the threads that wait for sockets and pipes. */
#pragma once

#include "inspect/looker.h"

/* Call it once, after the last look. */
void peer_details_add(struct looker *looker);
