#include "inspect/stop.h"

int stop_and_copy(struct looker *looker, struct inspected *thread, const struct copy_hints *hints,
                  struct thread_copy *copy, struct saved_thread *ret_saved)
{
	struct report *report = looker->inspection.snapshot.report;
	pid_t tid = thread->thread.model.tid;
	struct stop_effect effect;
	int r = live_copy_stopped(looker->live, tid, hints, copy, &effect);
	if (effect.ended_transfer)
		report_warn(report,
		            "thread %d was stopped as it left a transfer, which may have been cut short",
		            tid);
	if (effect.failed_call)
		report_warn(report, "thread %d was stopped as it entered a system call, which returned EINTR",
		            tid);
	if (r >= 0 && !TAKE(thread->was_stopped, true))
		report->capture.threads_stopped++;
	*ret_saved = effect.saved;
	return r;
}
