/* Has a child inspect a target when its samples call for it, and acts on the verdict. */
#pragma once

#include "daemon/target.h"

/* Call after each pass. */
void inspection_consider(struct target *target);
/* Gives the free inspectors to those that have waited longest. */
void inspections_start(struct manager *manager);
void inspection_cancel(struct target *target);
