#include "daemon/common/worker.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/child.h"
#include "base/file.h"
#include "base/missing.h"
#include "daemon/common/timer.h"

/* How long a child gets to let go of a thread it holds, and then to die. */
#define GRACE_US SEC
#define OOM_SCORE_HIGHEST "1000"

struct worker {
	struct workers *workers;
	struct worker_spec spec;
	struct child child;
	sd_event_source *timer;
	int last_signal; /* that it was sent, or 0 */
};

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
		write_all(fd, OOM_SCORE_HIGHEST, strlen(OOM_SCORE_HIGHEST));
}

static int run_child(void *context, void *answer)
{
	const struct worker *worker = context;
	/* Ctrl-C and a reload are the daemon's to handle. */
	signal(SIGINT, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	if (worker->spec.own_group)
		setsid();
	close_other_fds(&worker->spec);
	volunteer_for_oom();
	return worker->spec.work(worker->spec.context, answer);
}

static void send_signal(const struct worker *worker, int number)
{
	if (!worker->spec.own_group || kill(-worker->child.pid, number) < 0)
		kill(worker->child.pid, number);
}

static void worker_free(struct worker *worker)
{
	sd_event_source_disable_unref(worker->timer);
	child_done(&worker->child);
	free(worker);
}

static void finish(struct worker *worker, int status)
{
	struct workers *workers = worker->workers;
	FOREACH (slot, workers->running)
		if (*slot == worker)
			*slot = workers->running.items[--workers->running.count];
	if (worker->spec.done)
		worker->spec.done(worker->spec.context, status, worker->child.answer);
	worker_free(worker);
}

static int on_deadline(sd_event_source *source, uint64_t when, void *context)
{
	struct worker *worker = context;
	if (worker->last_signal == SIGKILL) {
		/* It is stuck in the kernel, and is reaped whenever it gets out. */
		finish(worker, -ETIMEDOUT);
		return 0;
	}
	worker->last_signal = worker->last_signal ? SIGKILL : SIGTERM;
	send_signal(worker, worker->last_signal);
	timer_set(worker->workers->event, &worker->timer, GRACE_US, on_deadline, worker);
	return 0;
}

struct worker *worker_start(struct workers *workers, const struct worker_spec *spec)
{
	struct worker *worker = xcalloc(1, sizeof(*worker));
	*worker = (struct worker){workers, *spec};
	struct child_task task = {run_child, worker, spec->answer_size, spec->memory_cap};
	int r = child_start(&task, &worker->child);
	if (r < 0) {
		worker_free(worker);
		errno = -r;
		return NULL;
	}
	timer_set(workers->event, &worker->timer, spec->timeout_us, on_deadline, worker);
	return *VECTOR_ADD(&workers->running, worker);
}

void worker_cancel(struct worker *worker)
{
	if (!worker)
		return;
	worker->spec.done = NULL;
	if (!worker->last_signal)
		on_deadline(NULL, 0, worker);
}

static struct worker *find_worker(const struct workers *workers, pid_t pid)
{
	FOREACH (worker, workers->running)
		if ((*worker)->child.pid == pid)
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
		if (worker->last_signal && worker->spec.own_group)
			kill(-pid, SIGKILL);
		if (WIFEXITED(status))
			finish(worker, WEXITSTATUS(status));
		else
			finish(worker, worker->last_signal ? -ETIMEDOUT : -ECANCELED);
	}
}

void workers_done(struct workers *workers)
{
	FOREACH (worker, workers->running)
		send_signal(*worker, SIGTERM);
	FOREACH (worker, workers->running) {
		child_wait(&(*worker)->child, 0);
		if ((*worker)->spec.own_group)
			kill(-(*worker)->child.pid, SIGKILL);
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
