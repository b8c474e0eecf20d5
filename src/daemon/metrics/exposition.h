/* The daemon's state in Prometheus's text format. jhang-metrics(5) describes each metric. */
#pragma once

#include "daemon/common/tally.h"
#include "daemon/watch/watch.h"

/* Series that name a hung JVM. The hangs of any further JVMs share series that name none. */
#define NAMED_HANGS_MAX 100

void exposition_print(const struct watch_list *watches, const struct tally *tally, FILE *out);
