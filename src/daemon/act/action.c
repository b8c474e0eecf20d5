#include "daemon/act/action.h"

#include <signal.h>
#include <sys/syscall.h>

#include "base/missing.h"
#include "daemon/common/log-queue.h"
#include "daemon/sample/pause.h"
#include "model/names.h"

static int send_signal(const struct watch *watch, int number)
{
	if (syscall(SYS_pidfd_send_signal, watch->pidfd, number, NULL, 0) == 0 || errno == ESRCH)
		return 0;
	int r = negative_errno();
	log_queued(LOG_ERR, "cannot signal %s: %s; another user's process takes CAP_KILL",
	           SUBJECT_LABEL(&watch->subject), strerror(-r));
	return r;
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
	watch->action.signalled = true;
	watch->action.kill_at = abort ? monotonic_us() + watch->settings.abort_timeout_us : 0;
}

/* A handler can swallow SIGABRT, and the first process of a container never gets it. */
void action_follow_up(struct watch *watch)
{
	struct task_status status;
	if (!watch->action.kill_at || monotonic_us() < watch->action.kill_at ||
	    task_read_status(watch->proc_fd, 0, &status) < 0 || status.dumping_core)
		return;
	log_queued(LOG_WARNING, "%s has outlived SIGABRT; sending SIGKILL", SUBJECT_LABEL(&watch->subject));
	send_signal(watch, SIGKILL);
	watch->action.kill_at = 0;
}
