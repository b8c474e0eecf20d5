#include "daemon/crashes.h"

#include "daemon/common/log-queue.h"

static void on_crash(void *context, struct pending_report pending, uint64_t ended_at)
{
	struct crashes *crashes = context;
	tally_death(&crashes->autopsies.service->tally, pending_report_kind(&pending), &pending.subject);
	if (outbox_is_full(crashes->outbox)) {
		log_queued(LOG_CRIT, "no room for the report on %s: %s", SUBJECT_LABEL(&pending.subject),
		           pending_report_finding(&pending)->summary);
		pending_report_done(&pending);
		return;
	}
	crash_loops_add(&crashes->loops, pending, ended_at);
}

static void on_due(void *context, struct pending_report pending)
{
	struct crashes *crashes = context;
	outbox_add_report(crashes->outbox, pending);
}

void crashes_init(struct crashes *crashes, struct service *service, struct outbox *outbox)
{
	*crashes = (struct crashes){
		.autopsies = {service, on_crash, crashes},
		.loops = {service, on_due, crashes},
		.outbox = outbox,
	};
}

bool crashes_pending(const struct crashes *crashes)
{
	return crashes->autopsies.queue.count || crash_loops_pending(&crashes->loops);
}

void crashes_done(struct crashes *crashes)
{
	autopsies_done(&crashes->autopsies);
	crash_loops_done(&crashes->loops);
}
