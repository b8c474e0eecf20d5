/* What every stage of the daemon may use. The state of a stage is its own, and is not here. */
#pragma once

#include "config/config.h"
#include "daemon/common/options.h"
#include "daemon/common/subject.h"
#include "daemon/common/tally.h"
#include "daemon/common/worker.h"

#define SPARE_FDS_MIN 12

struct service {
	const struct daemon_options *options;
	sd_event *event;
	struct workers workers;
	struct config config;
	struct tally tally;
	int fd_limit;
	bool stopping;
};

/* Whether it watches only the processes that --pid names. */
static inline bool service_is_pinned(const struct service *service)
{
	return service->options->pids.count > 0;
}

static inline struct settings service_settings(const struct service *service, const struct subject *subject)
{
	struct process_info process = subject_process(subject);
	return config_settings(&service->config, &process);
}

/* New descriptors get the lowest free number, so their number says how many are left. Those that are held
 * for long stop here, which leaves some for reports and for reading /proc. */
static inline int service_fd_ceiling(const struct service *service)
{
	return service->fd_limit - MAX(service->fd_limit / 8, SPARE_FDS_MIN);
}
