#include "daemon/act/action.h"

#include <signal.h>
#include <sys/syscall.h>

#include "base/missing.h"
#include "daemon/common/log-queue.h"
#include "daemon/sample/pause.h"
#include "model/names.h"
#include "proc/signal.h"

#define SIGNAL_TIMEOUT_US (10 * SEC)

static void log_failure(const struct watch *watch, int error)
{
	const char *cause = strerror(-error);
	if (error == -EBUSY)
		cause = "without a pidfd only ptrace makes sure of its pid, and that was refused. Allow either";
	log_queued(LOG_ERR, "cannot signal %s: %s%s", SUBJECT_LABEL(&watch->subject), cause,
	           error == -EPERM ? "; another user's process takes CAP_KILL" : "");
}

static int signal_in_child(void *context, void *answer)
{
	const struct watch *watch = context;
	return -proc_signal_as_tracer(watch->proc_fd, watch->subject.pid, watch->action.number);
}

static void on_child_done(void *context, int status, void *answer)
{
	struct watch *watch = context;
	watch->action.sender = NULL;
	if (status == 0 || status == ESRCH)
		return;
	log_failure(watch, -abs(status));
	watch->action.signalled = false;
	watch->action.kill_at = 0;
}

static int signal_without_pidfd(struct watch *watch, int number)
{
	watch->action.number = number;
	struct worker_spec spec = {
		.work = signal_in_child,
		.done = on_child_done,
		.context = watch,
		.timeout_us = SIGNAL_TIMEOUT_US,
		.keep_fds = {watch->proc_fd},
	};
	watch->action.sender = worker_start(&watch->service->workers, &spec);
	return watch->action.sender ? 0 : negative_errno();
}

static int send_signal(struct watch *watch, int number)
{
	if (watch->pidfd >= 0 &&
	    (syscall(SYS_pidfd_send_signal, watch->pidfd, number, NULL, 0) == 0 || errno == ESRCH))
		return 0;
	/* Signal 0 tells a lack of rights from a lack of that call. */
	int r = kill(watch->subject.pid, 0) < 0 ? negative_errno() : signal_without_pidfd(watch, number);
	if (r >= 0 || r == -ESRCH)
		return 0;
	log_failure(watch, r);
	return r;
}

static bool may_be_writing_core(const struct watch *watch)
{
	pid_t tid = proc_live_thread(watch->proc_fd, watch->subject.pid);
	struct task_stat stat;
	struct task_status status;
	return tid < 0 || task_read_stat(watch->proc_fd, tid, &stat) < 0 ||
	       task_read_status(watch->proc_fd, tid, &status) < 0 || task_is_dumping_core(&stat, &status);
}

void action_take(struct watch *watch)
{
	bool abort = watch->settings.action == ACTION_ABORT, dry_run = watch->service->options->dry_run;
	if (watch->action.signalled || !watch->settings.enabled || pause_check(watch))
		return;
	const struct hang *hang = hangs_take_fatal(&watch->hangs, &watch->settings);
	if (!hang)
		return;
	const struct finding_brief *finding = &hang->record.finding;
	log_queued(LOG_WARNING, "%s %s to %s because of report %s (%s)",
	           dry_run ? "dry run: would send" : "sending", abort ? "SIGABRT" : "SIGKILL",
	           SUBJECT_LABEL(&watch->subject), finding->report_id,
	           cause_traits(hang->cause)->name ?: name_of(&finding_kind_names, finding->kind));
	if (dry_run || send_signal(watch, abort ? SIGABRT : SIGKILL) < 0)
		return;
	tally_count(&watch->service->tally.actions, abort ? "abort" : "kill");
	watch->action.signalled = true;
	watch->action.kill_at = abort ? monotonic_us() + watch->settings.abort_timeout_us : 0;
}

/* A handler can swallow SIGABRT, and the first process of a container never gets it. */
void action_follow_up(struct watch *watch)
{
	if (!watch->action.kill_at || watch->action.sender || monotonic_us() < watch->action.kill_at ||
	    may_be_writing_core(watch))
		return;
	log_queued(LOG_WARNING, "%s has outlived SIGABRT; sending SIGKILL", SUBJECT_LABEL(&watch->subject));
	send_signal(watch, SIGKILL);
	watch->action.kill_at = 0;
}
