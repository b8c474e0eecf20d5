#include "daemon/sample/pause.h"

#include "base/text.h"
#include "daemon/common/log-queue.h"
#include "proc/freezer.h"
#include "proc/identity.h"

static const char *read_pause(struct watch *watch)
{
	pid_t tid = proc_live_thread(watch->proc_fd, watch->subject.pid);
	struct task_stat stat;
	struct task_status status;
	if (tid < 0 || task_read_stat(watch->proc_fd, tid, &stat) < 0 ||
	    task_read_status(watch->proc_fd, tid, &status) < 0)
		return PAUSE_UNNAMED;
	char cgroups[CGROUP_TEXT_SIZE];
	if (task_read_file(watch->proc_fd, tid, "cgroup", cgroups, sizeof(cgroups)) < 0)
		*cgroups = '\0';
	/* Done here because those files have just been read. */
	watch_update_site(watch, tid, &status);
	vigil_keep(&watch->vigil, watch->service, watch->proc_fd, tid, cgroups);
	if (status.has_sigkill || (stat.dies_by_signal && !status.resident))
		return PAUSE_UNNAMED;
	/* That takes minutes for a large heap, and every thread is in kernel sleep meanwhile. */
	if (task_is_dumping_core(&stat, &status))
		return "writing a core";
	if (stat.state == 'T')
		return "stopped by a signal";
	/* An inspector may be the tracer itself. */
	if (status.tracer && !watch->inspector.worker)
		return "traced by a debugger";
	if (watch->debugger && task_read_stat(watch->proc_fd, watch->debugger, &stat) >= 0)
		return "attached to a Java debugger";
	watch->debugger = 0;
	return cgroups_are_frozen(cgroups) ? "frozen" : NULL;
}

bool pause_check(struct watch *watch)
{
	const char *pause = read_pause(watch);
	if (!pause)
		return false;
	if (!streq(pause, PAUSE_UNNAMED) && !streq(pause, watch->pause))
		log_queued(LOG_INFO, "%s is %s, and is not judged meanwhile", SUBJECT_LABEL(&watch->subject),
		           pause);
	watch->pause = pause;
	return true;
}
