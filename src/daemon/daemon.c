#include "daemon/daemon.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>

#include "base/text.h"
#include "config/load.h"
#include "daemon/common/log-queue.h"
#include "daemon/common/timer.h"
#include "daemon/crashes.h"
#include "daemon/metrics/metrics-file.h"
#include "daemon/reporting.h"
#include "daemon/watching.h"

#define FD_LIMIT_MAX (1 << 19)
#define FD_LIMIT_MIN 32
/* However long the interval, a new JVM is found this soon. */
#define DISCOVERY_INTERVAL_MAX_US (5 * SEC)
/* For the entries that are on their way when we are told to stop. */
#define FAREWELL_US (3 * SEC)

struct daemon {
	struct service service;
	struct watching watching;
	struct crashes crashes;
	struct reporting reporting;
	struct metrics_file metrics;
	sd_event_source *timer;
	char status[128];
};

static int load_config(const struct daemon_options *options, struct config *ret, struct error *error)
{
	*ret = (struct config){.forced_interval_us = options->interval_us,
	                       .forced_threshold_us = options->threshold_us};
	int r = config_load(ret, options->config_path, error);
	FOREACH (warning, ret->warnings)
		log_queued(LOG_WARNING, "%s", *warning);
	return r;
}

static void update_status(struct daemon *daemon)
{
	size_t watched = 0, hung = 0;
	FOREACH (watch, daemon->watching.watches) {
		watched += (*watch)->settings.enabled;
		hung += (*watch)->hangs.open.count > 0;
	}
	char status[sizeof(daemon->status)];
	snprintf(status, sizeof(status), "Watching %zu JVM%s, %zu hung%s", watched, watched == 1 ? "" : "s",
	         hung,
	         outbox_count(&daemon->reporting.outbox) > 1 ? "; entries are waiting for the journal" : "");
	if (streq(status, daemon->status))
		return;
	COPY_TEXT(daemon->status, status);
	sd_notifyf(false, "STATUS=%s", status);
}

static int on_tick(sd_event_source *source, uint64_t when, void *context)
{
	struct daemon *daemon = context;
	struct service *service = &daemon->service;
	if (service->stopping)
		return sd_event_exit(service->event, EXIT_SUCCESS);
	watching_discover(&daemon->watching);
	update_status(daemon);
	log_queue_flush();
	_cleanup_(settings_done) struct settings settings = config_settings(&service->config, NULL);
	/* A file without those hangs would end their alerts, only to raise them again. */
	if (!watching_is_resuming(&daemon->watching))
		metrics_file_update(&daemon->metrics,
		                    service->options->metrics_file ?: settings.metrics_file);
	timer_set(service->event, &daemon->timer, MIN(settings.interval_us, DISCOVERY_INTERVAL_MAX_US),
	          on_tick, daemon);
	return 0;
}

static void reload(struct daemon *daemon)
{
	struct service *service = &daemon->service;
	_cleanup_(config_done) struct config config;
	struct error error;
	int r = load_config(service->options, &config, &error);
	if (r < 0 || config.broken) {
		log_queued(LOG_ERR, "%s; keeping the old settings",
		           r < 0 ? error.message : "the configuration has errors");
		return;
	}
	/* The watches' settings point into the old one until they are configured again. */
	config = TAKE(service->config, config);
	watching_reconfigure(&daemon->watching);
	timer_set(service->event, &daemon->timer, 0, on_tick, daemon);
	log_queued(LOG_INFO, "reloaded the configuration");
}

static bool has_entries_under_way(const struct daemon *daemon)
{
	return outbox_count(&daemon->reporting.outbox) || crashes_pending(&daemon->crashes);
}

static void stop(struct daemon *daemon)
{
	struct service *service = &daemon->service;
	sd_notify(false, "STOPPING=1");
	crash_loops_flush(&daemon->crashes.loops);
	bool is_second_signal = TAKE(service->stopping, true);
	if (is_second_signal || !has_entries_under_way(daemon))
		sd_event_exit(service->event, EXIT_SUCCESS);
	else
		timer_set(service->event, &daemon->timer, FAREWELL_US, on_tick, daemon);
}

static int on_signal(sd_event_source *source, const struct signalfd_siginfo *info, void *context)
{
	struct daemon *daemon = context;
	if (info->ssi_signo == SIGCHLD) {
		workers_reap(&daemon->service.workers);
		update_status(daemon);
		if (daemon->service.stopping && !has_entries_under_way(daemon))
			sd_event_exit(daemon->service.event, EXIT_SUCCESS);
	} else if (info->ssi_signo == SIGHUP) {
		sd_notify(false, "RELOADING=1");
		reload(daemon);
		sd_notify(false, "READY=1");
	} else {
		stop(daemon);
	}
	return 0;
}

static int start_loop(struct daemon *daemon)
{
	struct service *service = &daemon->service;
	int r = sd_event_new(&service->event);
	if (r < 0)
		return r;
	service->workers.event = service->event;

	static const int signals[] = {SIGTERM, SIGINT, SIGHUP, SIGCHLD};
	sigset_t mask;
	sigemptyset(&mask);
	signal(SIGPIPE, SIG_IGN);
	for (size_t i = 0; i < ELEMENTS(signals) && r >= 0; i++) {
		sigaddset(&mask, signals[i]);
		sigprocmask(SIG_BLOCK, &mask, NULL);
		r = sd_event_add_signal(service->event, NULL, signals[i], on_signal, daemon);
	}
	if (r < 0)
		return r;
	timer_set(service->event, &daemon->timer, 0, on_tick, daemon);
	return sd_event_set_watchdog(service->event, true);
}

static int raise_fd_limit(void)
{
	struct rlimit limit = {0};
	getrlimit(RLIMIT_NOFILE, &limit);
	struct rlimit raised = {MAX(MIN(limit.rlim_max, FD_LIMIT_MAX), limit.rlim_cur), limit.rlim_max};
	return MIN(setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur, FD_LIMIT_MAX);
}

static int start(struct daemon *daemon, struct error *error)
{
	struct service *service = &daemon->service;
	service->fd_limit = raise_fd_limit();
	if (service->fd_limit < FD_LIMIT_MIN)
		return error_set(
			error, -EMFILE,
			"only %d files may be open, and it takes %d; raise LimitNOFILE= or ulimit -n",
			service->fd_limit, FD_LIMIT_MIN);
	if (access("/proc/self/stat", R_OK) < 0)
		return error_set(error, -ENOTSUP,
		                 "cannot read /proc/self/stat; watching needs /proc to be mounted");
	int r = load_config(service->options, &service->config, error);
	if (r < 0)
		return r;
	if ((r = start_loop(daemon)) < 0)
		return error_set(error, r, "cannot start the event loop: %s", strerror(-r));
	if ((r = reporting_resume(&daemon->reporting, &daemon->watching.inherited, error)) < 0)
		return r;
	FOREACH (pid, service->options->pids)
		if ((r = watching_pin(&daemon->watching, *pid, error)) < 0)
			return r;
	/* A fault in MetricsFile= is only logged: the service must watch all the same. */
	const char *metrics_file = service->options->metrics_file;
	return metrics_file ? metrics_file_check(&daemon->metrics, metrics_file, error) : 0;
}

static void daemon_init(struct daemon *daemon, const struct daemon_options *options)
{
	*daemon = (struct daemon){.service.options = options};
	tally_init(&daemon->service.tally);
	daemon->metrics = (struct metrics_file){&daemon->service, &daemon->watching.watches};
	struct outbox *outbox = &daemon->reporting.outbox;
	watching_init(&daemon->watching, &daemon->service, outbox, &daemon->crashes.autopsies);
	crashes_init(&daemon->crashes, &daemon->service, outbox);
	reporting_init(&daemon->reporting, &daemon->service, &daemon->watching.watches);
}

/* In the order in which a report travels, so that the outbox can keep what the others still hold. */
static void daemon_done(struct daemon *daemon)
{
	struct service *service = &daemon->service;
	service->stopping = true;
	watching_done(&daemon->watching);
	crashes_done(&daemon->crashes);
	workers_done(&service->workers);
	reporting_done(&daemon->reporting);
	metrics_file_done(&daemon->metrics);
	tally_done(&service->tally);
	config_done(&service->config);
	sd_event_source_disable_unref(daemon->timer);
	sd_event_unref(service->event);
}

int daemon_run(const struct daemon_options *options)
{
	_cleanup_(daemon_done) struct daemon daemon;
	daemon_init(&daemon, options);
	struct error error;
	if (start(&daemon, &error) < 0) {
		log_error("%s", error.message);
		return EXIT_FAILURE;
	}
	update_status(&daemon);
	sd_notify(false, "READY=1");
	int r = sd_event_loop(daemon.service.event);
	if (r < 0)
		log_queued(LOG_ERR, "the event loop failed: %s", strerror(-r));
	return r < 0 ? EXIT_FAILURE : r;
}
