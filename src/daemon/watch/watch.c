#include "daemon/watch/watch.h"

#include <sys/syscall.h>

#include "base/missing.h"
#include "daemon/common/log-queue.h"
#include "daemon/common/timer.h"
#include "proc/identity.h"

#define LOG_SEARCH_TIMEOUT_US (10 * SEC)
/* Without a pidfd. A crash log must be found before a restart replaces it. */
#define END_CHECK_US (200 * MSEC)
/* The crash site gives way first, so that one more process can be watched at all. */
#define FDS_PER_WATCH 4

struct watch *watch_find(const struct watch_list *watches, pid_t pid)
{
	FOREACH (watch, *watches)
		if ((*watch)->subject.pid == pid)
			return *watch;
	return NULL;
}

static int on_pidfd_ready(sd_event_source *source, int fd, uint32_t events, void *context)
{
	struct watch *watch = context;
	watch->on_end(watch);
	return 0;
}

static int on_end_check(sd_event_source *source, uint64_t when, void *context)
{
	struct watch *watch = context;
	if (proc_has_ended(watch->proc_fd, watch->subject.pid))
		watch->on_end(watch);
	else
		timer_set(watch->service->event, &watch->exit_source, END_CHECK_US, on_end_check, watch);
	return 0;
}

static int open_process(struct watch *watch)
{
	/* In this order: if /proc still shows the same start time, the pidfd is of that process too. */
	pid_t pid = watch->subject.pid;
	watch->pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
	/* The call came with Linux 5.3, and an older seccomp filter refuses it on any kernel. */
	if (watch->pidfd < 0 && errno != ENOSYS && errno != EPERM && errno != EACCES)
		return negative_errno();
	watch->proc_fd = proc_open(pid);
	if (watch->proc_fd < 0)
		return watch->proc_fd;
	if (watch->proc_fd >= service_fd_ceiling(watch->service))
		return -EMFILE;
	struct task_stat stat;
	int r = task_read_stat(watch->proc_fd, pid, &stat);
	if (r < 0)
		return r;
	if (stat.start_ticks != watch->subject.start_ticks)
		return -ESRCH;
	if (watch->pidfd >= 0)
		return sd_event_add_io(watch->service->event, &watch->exit_source, watch->pidfd, EPOLLIN,
		                       on_pidfd_ready, watch);
	timer_set(watch->service->event, &watch->exit_source, END_CHECK_US, on_end_check, watch);
	return 0;
}

int watch_new(struct service *service, const struct subject *subject, void (*on_end)(struct watch *),
              void *owner, struct watch **ret)
{
	struct watch *watch = xcalloc(1, sizeof(*watch));
	*watch = (struct watch){
		.service = service,
		.owner = owner,
		.subject = *subject,
		.proc_fd = -1,
		.pidfd = -1,
		.on_end = on_end,
		.site = CRASH_SITE_EMPTY,
		.vigil = VIGIL_EMPTY,
		/* So that the first pass starts the ages. */
		.pause = PAUSE_UNNAMED,
		.inspector.report_fd = -1,
	};
	watch->site.lifetime = lifetime_start(subject_started_at(subject), moment_now());
	watch->site.found_at = monotonic_us();
	int r = open_process(watch);
	if (r < 0) {
		watch_free(watch);
		return r;
	}
	*ret = watch;
	return 0;
}

void watch_free(struct watch *watch)
{
	watch_mention_unreported(watch);
	worker_cancel(watch->log_search);
	worker_cancel(watch->action.sender);
	sd_event_source_disable_unref(watch->exit_source);
	sd_event_source_disable_unref(watch->timer);
	hangs_done(&watch->hangs);
	surveys_done(&watch->surveys);
	tripwires_done(&watch->tripwires);
	settings_done(&watch->settings);
	crash_site_close(&watch->site);
	vigil_done(&watch->vigil);
	heap_gauge_done(&watch->heap);
	closep(&watch->proc_fd);
	closep(&watch->pidfd);
	free(watch);
}

void watch_load_settings(struct watch *watch)
{
	settings_done(&watch->settings);
	watch->settings = service_settings(watch->service, &watch->subject);
	watch->settings.enabled |= service_is_pinned(watch->service);
	watch->tracker.threshold_us = watch->settings.threshold_us;
}

void watch_update_site(struct watch *watch, pid_t tid, const struct task_status *user)
{
	int fd_ceiling = service_fd_ceiling(watch->service) - FDS_PER_WATCH;
	int r = crash_site_update(&watch->site, watch->proc_fd, tid, user, fd_ceiling);
	/* The root of a process that is on its way out is gone. */
	if (r < 0 && r != -ESRCH && r != -ENOENT && !proc_is_exiting(watch->proc_fd, tid) &&
	    !TAKE(watch->told_of_site, true))
		log_queued(LOG_WARNING, "a crash of %s may be missed: cannot open its root: %s%s",
		           SUBJECT_LABEL(&watch->subject), strerror(-r),
		           r == -EMFILE ? "; raise LimitNOFILE= or ulimit -n" : "");
}

static int search_logs(void *context, void *answer)
{
	const struct watch *watch = context;
	*(struct earlier_logs *)answer = crash_site_find_earlier(&watch->site, &watch->subject);
	return EXIT_SUCCESS;
}

static void on_logs_searched(void *context, int status, void *answer)
{
	struct watch *watch = context;
	watch->log_search = NULL;
	if (status == EXIT_SUCCESS)
		watch->site.earlier = *(const struct earlier_logs *)answer;
}

/* The watch does not wait for it: a JVM on a file system that hangs needs watching most of all. */
void watch_search_earlier_logs(struct watch *watch)
{
	struct worker_spec spec = {
		.work = search_logs,
		.done = on_logs_searched,
		.context = watch,
		.answer_size = sizeof(struct earlier_logs),
		.timeout_us = LOG_SEARCH_TIMEOUT_US,
		.keep_fds = {watch->site.view.root_fd},
	};
	worker_cancel(watch->log_search);
	watch->log_search = worker_start(&watch->service->workers, &spec);
}

struct ending watch_ending(struct watch *watch)
{
	struct ending ending = vigil_conclude(&watch->vigil, watch->pidfd);
	ending.is_jvm = watch->is_jvm;
	if (watch->is_jvm)
		ending.heap = watch->heap.note;
	FOREACH (hang, watch->hangs.open)
		if (hang->announced && hang->record.finding.kind >= ending.hang.kind)
			ending.hang = hang->record.finding;
	return ending;
}

void watch_mention_unreported(struct watch *watch)
{
	unsigned count = TAKE(watch->rate_limit.unreported, 0);
	if (count)
		log_queued(LOG_WARNING, "%u hang%s of %s ended without a report (RateLimitBurst=)", count,
		           count == 1 ? "" : "s", SUBJECT_LABEL(&watch->subject));
}
