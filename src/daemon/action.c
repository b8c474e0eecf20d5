#include "daemon/action.h"

#include <signal.h>
#include <sys/syscall.h>

#include "daemon/notice.h"
#include "model/names.h"

static int send_signal(const struct target *target, int number)
{
	if (syscall(SYS_pidfd_send_signal, target->pidfd, number, NULL, 0) == 0 || errno == ESRCH)
		return 0;
	int r = negative_errno();
	notice(LOG_ERR, "cannot signal %s: %s; another user's process takes CAP_KILL",
	       SUBJECT_LABEL(&target->subject), strerror(-r));
	return r;
}

void action_take(struct target *target)
{
	bool abort = target->settings.action == ACTION_ABORT, dry_run = target->manager->options->dry_run;
	if (target->signalled || !target->settings.enabled || target_check_pause(target))
		return;
	const struct hang *hang = hangs_take_fatal(&target->hangs, &target->settings);
	if (!hang)
		return;
	const struct finding_brief *finding = &hang->record.finding;
	notice(LOG_WARNING, "%s %s to %s because of report %s (%s)",
	       dry_run ? "dry run: would send" : "sending", abort ? "SIGABRT" : "SIGKILL",
	       SUBJECT_LABEL(&target->subject), finding->report_id,
	       name_of(&finding_kind_names, finding->kind));
	if (dry_run || send_signal(target, abort ? SIGABRT : SIGKILL) < 0)
		return;
	target->signalled = true;
	target->kill_at = abort ? monotonic_us() + target->settings.abort_timeout_us : 0;
}

/* A handler can swallow SIGABRT, and the first process of a container never gets it. */
void action_follow_up(struct target *target)
{
	struct task_status status;
	if (!target->kill_at || monotonic_us() < target->kill_at ||
	    task_read_status(target->proc_fd, 0, &status) < 0 || status.dumping_core)
		return;
	notice(LOG_WARNING, "%s has outlived SIGABRT; sending SIGKILL", SUBJECT_LABEL(&target->subject));
	send_signal(target, SIGKILL);
	target->kill_at = 0;
}
