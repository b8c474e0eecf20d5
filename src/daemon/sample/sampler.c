#include "daemon/sample/sampler.h"

#include <sys/stat.h>

#include "base/file.h"
#include "daemon/common/log-queue.h"

/* Below this limit, every descriptor is better spent on another JVM than on a faster pass. */
#define FD_LIMIT_FOR_KEEPING 512

static int read_counters(struct tracked_thread *thread, int proc_fd, int fd_ceiling,
                         struct task_schedstat *ret)
{
	_cleanup_(closep) int fd = TAKE_FD(thread->schedstat_fd);
	if (fd < 0)
		fd = task_open_file(proc_fd, thread->tid, "schedstat");
	int r = task_reread_schedstat(proc_fd, thread->tid, fd, ret);
	if (r >= 0 && fd >= 0 && fd < fd_ceiling)
		thread->schedstat_fd = TAKE_FD(fd);
	return r;
}

static void sample_io(const struct tracker *tracker, struct tracked_thread *thread, int proc_fd)
{
	char text[256];
	uint64_t bytes;
	if (task_read_file(proc_fd, thread->tid, "io", text, sizeof(text)) > 0 &&
	    task_parse_io(text, &bytes) >= 0 && bytes != TAKE(thread->io_bytes, bytes))
		thread->io_at = tracker->now;
}

static int sample_thread(struct tracker *tracker, struct tracked_thread *thread, int proc_fd, int fd_ceiling)
{
	struct task_schedstat counters = {0};
	int r = read_counters(thread, proc_fd, fd_ceiling, &counters);
	if (r < 0)
		return r;
	if (tracker_needs_look(thread, &counters)) {
		struct task_syscall call;
		if ((r = task_read_syscall(proc_fd, thread->tid, &call)) < 0)
			return r;
		tracker_observe(tracker, thread, &counters, &call);
		sample_io(tracker, thread, proc_fd);
	}

	struct task_stat stat;
	if (!tracker_needs_state(tracker, thread) || task_read_stat(proc_fd, thread->tid, &stat) < 0)
		return 0;
	thread->open_ended |= stat.state == 'D';
	return stat.state == 'T' || stat.state == 't';
}

/* Listing the directory costs a tenth of a pass, and its link count says whether that is needed. */
static bool has_new_threads(const struct tracker *tracker, int proc_fd)
{
	struct stat status;
	return fstatat(proc_fd, "task", &status, 0) < 0 || status.st_nlink != tracker->threads.count + 2;
}

static int compare_threads(const void *a, const void *b)
{
	return COMPARE(((const struct tracked_thread *)a)->tid, ((const struct tracked_thread *)b)->tid);
}

static int add_new_threads(struct tracker *tracker, int proc_fd, int fd_ceiling)
{
	_cleanup_(vector_done) struct pid_vector tids = {0};
	int r = proc_list_ids(proc_fd, "task", &tids);
	size_t fresh = 0;
	FOREACH (tid, tids)
		if (!tracker_find(tracker, *tid))
			tids.items[fresh++] = *tid;
	tids.count = fresh;

	FOREACH (tid, tids) {
		struct tracked_thread thread = {*tid, -1, .still_since = tracker->now, .ran_at = tracker->now,
		                                .io_at = tracker->now};
		int sampled = sample_thread(tracker, &thread, proc_fd, fd_ceiling);
		if (sampled == -ESRCH) {
			closep(&thread.schedstat_fd);
			continue;
		}
		VECTOR_ADD(&tracker->threads, thread);
	}
	VECTOR_SORT(&tracker->threads, compare_threads);
	return r;
}

/* A descriptor is kept for each thread while their numbers are below `fd_ceiling`. Returns 1 if a thread
 * turned out to be held by a signal or a debugger. */
static int sample_threads(struct tracker *tracker, int proc_fd, int fd_ceiling)
{
	size_t kept = 0, failed = 0;
	int failure = 0;
	bool held = false;
	FOREACH (thread, tracker->threads) {
		int r = sample_thread(tracker, thread, proc_fd, fd_ceiling);
		if (r == -ESRCH) {
			closep(&thread->schedstat_fd);
			tracker->thread_ended_at = tracker->now;
			continue;
		}
		if (r < 0) {
			/* Unseen is not still. */
			thread->still_since = thread->ran_at = thread->io_at = tracker->now;
			failure = r;
			failed++;
		}
		held |= r > 0;
		tracker->threads.items[kept++] = *thread;
	}
	tracker->threads.count = kept;

	int r = has_new_threads(tracker, proc_fd) ? add_new_threads(tracker, proc_fd, fd_ceiling) : 0;
	if (r < 0)
		return r;
	/* The files of a thread that is exiting, or of a first thread that has, belong to root. */
	return failed > 1 && failed == kept ? failure : held;
}

void sampler_pass(struct watch *watch)
{
	struct tracker *tracker = &watch->tracker;
	int fd_limit = watch->service->fd_limit;
	int fd_ceiling = fd_limit > FD_LIMIT_FOR_KEEPING ? fd_limit / 2 : 0;
	tracker_advance(tracker, monotonic_us(), watch->settings.interval_us);
	int r = sample_threads(tracker, watch->proc_fd, fd_ceiling);
	if (r < 0 && r != -ESRCH && !TAKE(watch->told_of_failure, true))
		log_queued(LOG_WARNING, "cannot sample %s: %s; \"jhang %d\" says why",
		           SUBJECT_LABEL(&watch->subject), strerror(-r), watch->subject.pid);
	if (TAKE_PTR(watch->pause) || r > 0) {
		tracker_restart_ages(tracker);
		surveys_restart(&watch->surveys, tracker);
		watch->hangs.checked_at = tracker->now;
	}
}

void sampler_done(struct tracker *tracker)
{
	FOREACH (thread, tracker->threads)
		closep(&thread->schedstat_fd);
	free(TAKE_PTR(tracker->threads.items));
	tracker->threads.count = tracker->threads.capacity = 0;
}
