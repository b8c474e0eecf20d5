/* After a JVM has ended: reports the crash, if it left a log of one. */
#pragma once

#include "daemon/crash-site.h"
#include "daemon/manager.h"

/* Takes over the site's descriptors. */
void autopsy_start(struct manager *manager, const struct subject *subject, struct crash_site *site);
void autopsies_done(struct manager *manager);
