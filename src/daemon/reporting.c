#include "daemon/reporting.h"

#include "daemon/common/log-queue.h"
#include "journal/confirm.h"

static void on_written(void *context, struct pending_report pending)
{
	struct reporting *reporting = context;
	hooks_add(&reporting->hooks, pending);
}

/* The program may want the JVM alive, and may cure it, so Action= waits for its end. */
static void on_hook_done(void *context, struct pending_report pending)
{
	struct reporting *reporting = context;
	clearance_request(&reporting->clearance, pending);
	outbox_release(&reporting->outbox);
}

void reporting_init(struct reporting *reporting, struct service *service, const struct watch_list *watches)
{
	*reporting = (struct reporting){
		.state.dir_fd = -1,
		.resender = {service, &reporting->state},
		.outbox = {service, &reporting->state, &reporting->resender, on_written, reporting},
		.hooks = {service, on_hook_done, reporting},
		.clearance = {service, watches, &reporting->resender},
	};
}

void reporting_resume(struct reporting *reporting, struct saved_hangs *ret_hangs)
{
	struct error error;
	reporting->outbox.journal_seen = journal_is_available();
	if (state_open(&reporting->state, &error) < 0)
		log_queued(LOG_WARNING, "%s; a restart will report the same hangs again", error.message);
	state_load(&reporting->state, ret_hangs);
	resend_soon(&reporting->resender);
}

void reporting_done(struct reporting *reporting)
{
	hooks_done(&reporting->hooks);
	clearance_done(&reporting->clearance);
	outbox_done(&reporting->outbox);
	resender_done(&reporting->resender);
	closep(&reporting->state.dir_fd);
}
