#include "daemon/target.h"

#include <sys/syscall.h>
#include <time.h>

#include "base/text.h"
#include "daemon/action.h"
#include "daemon/autopsy.h"
#include "daemon/discovery.h"
#include "daemon/inspection.h"
#include "daemon/notice.h"
#include "daemon/outbox.h"
#include "daemon/sampler.h"
#include "proc/freezer.h"

/* Below this limit, every descriptor is better spent on another JVM than on a faster pass. */
#define FD_LIMIT_FOR_KEEPING 512

struct target *target_find(const struct manager *manager, pid_t pid)
{
	FOREACH (target, manager->targets)
		if ((*target)->subject.pid == pid)
			return *target;
	return NULL;
}

void target_free(struct target *target)
{
	inspection_cancel(target);
	sd_event_source_disable_unref(target->exit_source);
	sd_event_source_disable_unref(target->timer);
	sampler_done(&target->tracker);
	hangs_done(&target->hangs);
	settings_done(&target->settings);
	crash_site_close(&target->site);
	closep(&target->proc_fd);
	closep(&target->pidfd);
	free(target);
}

void target_retire(struct target *target, const char *how)
{
	struct manager *manager = target->manager;
	FOREACH (hang, target->hangs.open)
		if (hang->announced)
			outbox_add_recovery(manager, &target->subject, &hang->record, how);
	VECTOR_REMOVE_VALUE(&manager->targets, target);
	target_free(target);
	inspections_start(manager);
}

static int on_exit_event(sd_event_source *source, int fd, uint32_t events, void *context)
{
	struct target *target = context;
	if (target->manager->options->pids.count)
		notice(LOG_INFO, "process %s has ended", SUBJECT_LABEL(&target->subject));
	autopsy_start(target->manager, &target->subject, &target->site);
	discovery_forget(target->manager, target->subject.pid);
	target_retire(target, target->signalled ? "jhang ended the process" : "the process is gone");
	return 0;
}

static const char *read_pause(struct target *target)
{
	pid_t tid = proc_live_thread(target->proc_fd, target->subject.pid);
	struct task_stat stat;
	struct task_status status;
	if (tid < 0 || task_read_stat(target->proc_fd, tid, &stat) < 0 ||
	    task_read_status(target->proc_fd, tid, &status) < 0)
		return "";
	crash_site_update(&target->site, target->proc_fd, tid, &status,
	                  manager_fd_ceiling(target->manager) - 4);
	/* That takes minutes for a large heap, and every thread is in kernel sleep meanwhile. */
	if (status.dumping_core)
		return "writing a core";
	if (stat.state == 'T')
		return "stopped by a signal";
	if (status.tracer && !target->inspection.worker)
		return "traced by a debugger";
	if (target->debugger && task_read_stat(target->proc_fd, target->debugger, &stat) >= 0)
		return "attached to a Java debugger";
	target->debugger = 0;
	return proc_is_frozen(target->proc_fd, tid) ? "frozen" : NULL;
}

const char *target_check_pause(struct target *target)
{
	const char *pause = read_pause(target);
	if (pause && *pause && !streq(pause, target->pause ?: ""))
		notice(LOG_INFO, "%s is %s, and is not judged meanwhile", SUBJECT_LABEL(&target->subject),
		       pause);
	/* A pause is noted until a pass has started the ages again. */
	target->pause = pause ?: target->pause;
	return pause;
}

static void sample(struct target *target)
{
	struct tracker *tracker = &target->tracker;
	int fd_limit = target->manager->fd_limit;
	tracker_advance(tracker, monotonic_us(), target->settings.interval_us);
	int r = sampler_pass(tracker, target->proc_fd, fd_limit > FD_LIMIT_FOR_KEEPING ? fd_limit / 2 : 0);
	if (r < 0 && r != -ESRCH && !TAKE(target->told_of_failure, true))
		notice(LOG_WARNING, "cannot sample %s: %s; \"jhang %d\" says why",
		       SUBJECT_LABEL(&target->subject), strerror(-r), target->subject.pid);
	if (TAKE_PTR(target->pause) || r > 0) {
		tracker_restart_ages(tracker);
		target->hangs.checked_at = tracker->now;
	}
}

static int on_tick(sd_event_source *source, uint64_t when, void *context)
{
	struct target *target = context;
	action_follow_up(target);
	if (!target_check_pause(target))
		sample(target);
	inspection_consider(target);
	timer_set(target->manager->event, &target->timer, target->settings.interval_us, on_tick, target);
	return 0;
}

void target_configure(struct target *target)
{
	struct manager *manager = target->manager;
	struct process_info process = subject_process(&target->subject);
	struct settings before = target->settings;
	target->settings = config_settings(&manager->config, &process);
	target->settings.enabled |= manager->options->pids.count > 0;
	target->tracker.threshold_us = target->settings.threshold_us;

	if (!target->settings.enabled) {
		inspection_cancel(target);
		target->timer = sd_event_source_disable_unref(target->timer);
		sampler_done(&target->tracker);
		crash_site_close(&target->site);
		target->pause = "";
	} else if (!before.enabled || before.interval_us != target->settings.interval_us) {
		on_tick(NULL, 0, target);
	}
	settings_done(&before);
}

static void inherit_hangs(struct target *target)
{
	struct saved_hangs *inherited = &target->manager->inherited;
	for (size_t i = inherited->count; i-- > 0;) {
		struct saved_hang *saved = &inherited->items[i];
		if (!subject_equal(&saved->subject, &target->subject))
			continue;
		notice(LOG_INFO, "the hang of %s is already reported; see \"jhang info %s\"",
		       SUBJECT_LABEL(&target->subject), saved->record.finding.report_id);
		hangs_restore(&target->hangs, &saved->record);
		VECTOR_REMOVE(inherited, saved);
	}
}

static uint64_t start_time_us(const struct subject *subject)
{
	struct timespec up;
	clock_gettime(CLOCK_BOOTTIME, &up);
	uint64_t booted_at = realtime_us() - (up.tv_sec * SEC + up.tv_nsec / 1000);
	return booted_at + subject->start_ticks * SEC / sysconf(_SC_CLK_TCK);
}

static int open_process(struct target *target)
{
	/* In this order: if /proc still shows the same start time, the pidfd is of that process too. */
	pid_t pid = target->subject.pid;
	target->pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
	if (target->pidfd < 0)
		return negative_errno();
	target->proc_fd = proc_open(pid);
	if (target->proc_fd < 0)
		return target->proc_fd;
	if (target->proc_fd >= manager_fd_ceiling(target->manager))
		return -EMFILE;
	struct task_stat stat;
	int r = task_read_stat(target->proc_fd, pid, &stat);
	if (r < 0)
		return r;
	if (stat.start_ticks != target->subject.start_ticks)
		return -ESRCH;
	return sd_event_add_io(target->manager->event, &target->exit_source, target->pidfd, EPOLLIN,
	                       on_exit_event, target);
}

int target_add(struct manager *manager, const struct subject *subject, struct target **ret)
{
	struct target *target = xcalloc(1, sizeof(*target));
	/* It begins as if paused, so that the first pass starts the ages. */
	*target = (struct target){manager,    *subject, .proc_fd = -1, .pidfd = -1, .site = CRASH_SITE_EMPTY,
	                          .pause = ""};
	target->site.started_at = start_time_us(subject);
	int r = open_process(target);
	if (r < 0) {
		target_free(target);
		return r;
	}
	inherit_hangs(target);
	*ret = *VECTOR_ADD(&manager->targets, target);
	return 0;
}
