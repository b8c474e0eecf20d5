#include "daemon/daemon.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>

#include "base/text.h"
#include "daemon/autopsy.h"
#include "daemon/discovery.h"
#include "daemon/notice.h"
#include "daemon/reaction.h"
#include "daemon/target.h"
#include "journal/send.h"

#define FD_LIMIT_MAX (1 << 19)
#define FD_LIMIT_MIN 32
/* However long the interval, a new JVM is found this soon. */
#define DISCOVERY_INTERVAL_MAX_US (5 * SEC)
/* For the entries that are on their way when we are told to stop. */
#define FAREWELL_US (3 * SEC)

struct daemon {
	struct manager manager;
	sd_event_source *timer;
	char status[128];
};

static int load_config(const struct daemon_options *options, struct config *ret, struct error *error)
{
	*ret = (struct config){.forced_interval_us = options->interval_us,
	                       .forced_threshold_us = options->threshold_us};
	int r = config_load(ret, options->config_path, error);
	FOREACH (warning, ret->warnings)
		notice(LOG_WARNING, "%s", *warning);
	return r;
}

static void update_status(struct daemon *daemon)
{
	size_t watched = 0, hung = 0;
	FOREACH (target, daemon->manager.targets) {
		watched += (*target)->settings.enabled;
		hung += (*target)->hangs.open.count > 0;
	}
	char status[sizeof(daemon->status)];
	snprintf(status, sizeof(status), "Watching %zu JVM%s, %zu hung%s", watched, watched == 1 ? "" : "s",
	         hung,
	         daemon->manager.outbox.parcels.count > 1 ? "; entries are waiting for the journal" : "");
	if (streq(status, daemon->status))
		return;
	COPY_TEXT(daemon->status, status);
	sd_notifyf(false, "STATUS=%s", status);
}

static bool is_alive(const struct subject *subject)
{
	_cleanup_(closep) int proc_fd = proc_open(subject->pid);
	struct task_stat stat;
	int r = proc_fd < 0 ? proc_fd : task_read_stat(proc_fd, subject->pid, &stat);
	return r < 0 ? r != -ESRCH : stat.start_ticks == subject->start_ticks;
}

/* A daemon for a few pids leaves the others' hangs to whichever daemon reported them. */
static void close_inherited_hangs(struct manager *manager)
{
	for (size_t i = manager->options->pids.count ? 0 : manager->inherited.count; i-- > 0;) {
		struct saved_hang *saved = &manager->inherited.items[i];
		if (is_alive(&saved->subject))
			continue;
		outbox_add_recovery(manager, &saved->subject, &saved->record,
		                    "the process went away while it was not watched");
		VECTOR_REMOVE(&manager->inherited, saved);
	}
}

static int on_tick(sd_event_source *source, uint64_t when, void *context)
{
	struct daemon *daemon = context;
	struct manager *manager = &daemon->manager;
	if (manager->stopping)
		return sd_event_exit(manager->event, EXIT_SUCCESS);
	discovery_pass(manager);
	close_inherited_hangs(manager);
	update_status(daemon);
	notices_flush();
	_cleanup_(settings_done) struct settings settings = config_settings(&manager->config, NULL);
	timer_set(manager->event, &daemon->timer, MIN(settings.interval_us, DISCOVERY_INTERVAL_MAX_US),
	          on_tick, daemon);
	return 0;
}

static void reload(struct daemon *daemon)
{
	struct manager *manager = &daemon->manager;
	_cleanup_(config_done) struct config config;
	struct error error;
	int r = load_config(manager->options, &config, &error);
	if (r < 0 || config.broken) {
		notice(LOG_ERR, "%s; keeping the old settings",
		       r < 0 ? error.message : "the configuration has errors");
		return;
	}
	/* The targets' settings point into the old one until they are configured. */
	config = TAKE(manager->config, config);
	FOREACH (target, manager->targets) {
		/* The rules may have changed, so what was found harmless is in question again. */
		tracker_forget_judgements(&(*target)->tracker);
		target_configure(*target);
	}
	timer_set(manager->event, &daemon->timer, 0, on_tick, daemon);
	notice(LOG_INFO, "reloaded the configuration");
}

static void stop(struct daemon *daemon)
{
	struct manager *manager = &daemon->manager;
	sd_notify(false, "STOPPING=1");
	if (TAKE(manager->stopping, true) || !manager->outbox.parcels.count)
		sd_event_exit(manager->event, EXIT_SUCCESS);
	else
		timer_set(manager->event, &daemon->timer, FAREWELL_US, on_tick, daemon);
}

static int on_signal(sd_event_source *source, const struct signalfd_siginfo *info, void *context)
{
	struct daemon *daemon = context;
	if (info->ssi_signo == SIGCHLD) {
		workers_reap(&daemon->manager.workers);
		update_status(daemon);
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
	struct manager *manager = &daemon->manager;
	int r = sd_event_new(&manager->event);
	if (r < 0)
		return r;
	manager->workers.event = manager->event;

	static const int signals[] = {SIGTERM, SIGINT, SIGHUP, SIGCHLD};
	sigset_t mask;
	sigemptyset(&mask);
	signal(SIGPIPE, SIG_IGN);
	for (size_t i = 0; i < ELEMENTS(signals) && r >= 0; i++) {
		sigaddset(&mask, signals[i]);
		sigprocmask(SIG_BLOCK, &mask, NULL);
		r = sd_event_add_signal(manager->event, NULL, signals[i], on_signal, daemon);
	}
	if (r < 0)
		return r;
	timer_set(manager->event, &daemon->timer, 0, on_tick, daemon);
	return sd_event_set_watchdog(manager->event, true);
}

static int raise_fd_limit(void)
{
	struct rlimit limit = {0};
	getrlimit(RLIMIT_NOFILE, &limit);
	struct rlimit raised = {MAX(MIN(limit.rlim_max, FD_LIMIT_MAX), limit.rlim_cur), limit.rlim_max};
	return MIN(setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur, FD_LIMIT_MAX);
}

/* Only the journal outlasts us: whoever reads stdout wants to hear of every hang. */
static void restore_state(struct manager *manager)
{
	struct error error;
	if (manager->options->to_stdout)
		return;
	manager->outbox.journal_seen = journal_is_available();
	if (state_open(&manager->state, &error) < 0)
		notice(LOG_WARNING, "%s; a restart will report the same hangs again", error.message);
	state_load(&manager->state, &manager->inherited);
}

static int start(struct daemon *daemon, struct error *error)
{
	struct manager *manager = &daemon->manager;
	manager->fd_limit = raise_fd_limit();
	if (manager->fd_limit < FD_LIMIT_MIN)
		return error_set(
			error, -EMFILE,
			"only %d files may be open, and it takes %d; raise LimitNOFILE= or ulimit -n",
			manager->fd_limit, FD_LIMIT_MIN);
	if (access("/proc/self/schedstat", R_OK) < 0)
		return error_set(
			error, -ENOTSUP,
			"cannot read /proc/self/schedstat; watching needs /proc, and a kernel with CONFIG_SCHED_INFO");
	int r = load_config(manager->options, &manager->config, error);
	if (r < 0)
		return r;
	if ((r = start_loop(daemon)) < 0)
		return error_set(error, r, "cannot start the event loop: %s", strerror(-r));
	restore_state(manager);
	FOREACH (pid, manager->options->pids)
		if ((r = discovery_pin(manager, *pid, error)) < 0)
			return r;
	return 0;
}

static void daemon_done(struct daemon *daemon)
{
	struct manager *manager = &daemon->manager;
	FOREACH (target, manager->targets)
		target_free(*target);
	autopsies_done(manager);
	workers_done(&manager->workers);
	reactions_done(manager);
	outbox_done(manager);
	free(manager->targets.items);
	free(manager->discovery.candidates.items);
	free(manager->inherited.items);
	closep(&manager->state.dir_fd);
	config_done(&manager->config);
	sd_event_source_disable_unref(daemon->timer);
	sd_event_unref(manager->event);
}

int daemon_run(const struct daemon_options *options)
{
	_cleanup_(daemon_done) struct daemon daemon = {{options, .state.dir_fd = -1}};
	struct error error;
	if (start(&daemon, &error) < 0) {
		log_error("%s", error.message);
		return EXIT_FAILURE;
	}
	update_status(&daemon);
	sd_notify(false, "READY=1");
	int r = sd_event_loop(daemon.manager.event);
	if (r < 0)
		notice(LOG_ERR, "the event loop failed: %s", strerror(-r));
	return r < 0 ? EXIT_FAILURE : r;
}
