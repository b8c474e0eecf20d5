/* What follows a stored report: the configured program, whose end clears the way for Action=. */
#pragma once

#include "daemon/outbox.h"

/* Takes over the dispatch. */
void reaction_start(struct manager *manager, struct dispatch dispatch);
void reactions_done(struct manager *manager);
