#include "daemon/worker.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "base/child.h"
#include "base/file.h"
#include "base/timespan.h"

/* How long a child gets to let go of a thread it holds, and then to die. */
#define GRACE_US SEC

struct worker {
	struct workers *workers;
	struct worker_spec spec;
	pid_t pid;
	void *shared;
	sd_event_source *timer;
	unsigned signals_sent;
};

void timer_set(sd_event *event, sd_event_source **timer, uint64_t delay_us, sd_event_time_handler_t handler,
               void *context)
{
	uint64_t when = monotonic_us() + delay_us;
	/* Nothing but memory can be lacking once the loop has its first timer. */
	if (!*timer && sd_event_add_time(event, timer, CLOCK_MONOTONIC, when, 0, handler, context) < 0)
		out_of_memory();
	sd_event_source_set_time(*timer, when);
	sd_event_source_set_time_accuracy(*timer, MAX(MIN(delay_us / 100, 250 * MSEC), 1));
	sd_event_source_set_enabled(*timer, SD_EVENT_ONESHOT);
}

static void close_other_fds(const struct worker_spec *spec)
{
	int highest = STDERR_FILENO;
	for (size_t i = 0; i < ELEMENTS(spec->keep_fds); i++)
		highest = MAX(highest, spec->keep_fds[i]);
	for (int fd = STDERR_FILENO + 1; fd < highest; fd++) {
		bool kept = false;
		for (size_t i = 0; i < ELEMENTS(spec->keep_fds); i++)
			kept |= spec->keep_fds[i] == fd;
		if (!kept)
			close(fd);
	}
	closefrom(highest + 1);
}

/* The unit shields the daemon from the OOM killer. A child that grows should go before any JVM does. */
static void volunteer_for_oom(void)
{
	_cleanup_(closep) int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
	if (fd >= 0)
		write_all(fd, "1000", 4);
}

static int run_child(void *context)
{
	const struct worker *worker = context;
	/* Ctrl-C and a reload are the daemon's to handle. */
	signal(SIGINT, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	if (worker->spec.own_group)
		setsid();
	close_other_fds(&worker->spec);
	volunteer_for_oom();
	return worker->spec.work(worker->spec.context, worker->shared);
}

static void send_signal(const struct worker *worker, int number)
{
	if (!worker->spec.own_group || kill(-worker->pid, number) < 0)
		kill(worker->pid, number);
}

static void worker_free(struct worker *worker)
{
	sd_event_source_disable_unref(worker->timer);
	if (worker->shared)
		munmap(worker->shared, worker->spec.shared_size);
	free(worker);
}

static void finish(struct worker *worker, int status)
{
	struct workers *workers = worker->workers;
	FOREACH (slot, workers->running)
		if (*slot == worker)
			*slot = workers->running.items[--workers->running.count];
	if (worker->spec.done)
		worker->spec.done(worker->spec.context, status, worker->shared);
	worker_free(worker);
}

static int on_deadline(sd_event_source *source, uint64_t when, void *context)
{
	struct worker *worker = context;
	if (worker->signals_sent == 2) {
		/* It is stuck in the kernel, and is reaped whenever it gets out. */
		finish(worker, -ETIMEDOUT);
		return 0;
	}
	send_signal(worker, worker->signals_sent++ ? SIGKILL : SIGTERM);
	timer_set(worker->workers->event, &worker->timer, GRACE_US, on_deadline, worker);
	return 0;
}

struct worker *worker_start(struct workers *workers, const struct worker_spec *spec)
{
	void *shared = NULL;
	if (spec->shared_size) {
		shared = mmap(NULL, spec->shared_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		              0);
		if (shared == MAP_FAILED)
			return NULL;
	}
	struct worker *worker = xcalloc(1, sizeof(*worker));
	*worker = (struct worker){workers, *spec, .shared = shared};
	pid_t pid = child_start(run_child, worker, spec->memory_cap);
	if (pid < 0) {
		worker_free(worker);
		errno = -pid;
		return NULL;
	}
	worker->pid = pid;
	if (shared)
		madvise(shared, spec->shared_size, MADV_DONTFORK);
	timer_set(workers->event, &worker->timer, spec->timeout_us, on_deadline, worker);
	return *VECTOR_ADD(&workers->running, worker);
}

void worker_cancel(struct worker *worker)
{
	if (!worker)
		return;
	worker->spec.done = NULL;
	if (!worker->signals_sent)
		on_deadline(NULL, 0, worker);
}

static struct worker *find_worker(const struct workers *workers, pid_t pid)
{
	FOREACH (worker, workers->running)
		if ((*worker)->pid == pid)
			return *worker;
	return NULL;
}

void workers_reap(struct workers *workers)
{
	int status;
	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
		struct worker *worker = find_worker(workers, pid);
		if (!worker)
			continue;
		if (worker->signals_sent && worker->spec.own_group)
			kill(-pid, SIGKILL);
		finish(worker, WIFEXITED(status)      ? WEXITSTATUS(status)
		               : worker->signals_sent ? -ETIMEDOUT
		                                      : -ECANCELED);
	}
}

void workers_done(struct workers *workers)
{
	FOREACH (worker, workers->running)
		send_signal(*worker, SIGTERM);
	FOREACH (worker, workers->running) {
		child_wait((*worker)->pid, 0);
		if ((*worker)->spec.own_group)
			kill(-(*worker)->pid, SIGKILL);
		worker_free(*worker);
	}
	free(workers->running.items);
}

const char *worker_failure(int status)
{
	switch (status) {
	case -ETIMEDOUT:
		return "it ran out of time";
	case -ECANCELED:
		return "a signal ended it";
	case EXIT_OUT_OF_MEMORY:
		return "it ran out of memory";
	default:
		return "it failed";
	}
}
