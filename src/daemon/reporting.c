#include "daemon/reporting.h"

#include "daemon/common/log-queue.h"
#include "journal/confirm.h"

static void on_written(void *context, struct pending_report pending)
{
	struct reporting *reporting = context;
	tally_count(&reporting->outbox.service->tally.reports, pending_report_kind(&pending));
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

int reporting_resume(struct reporting *reporting, struct saved_hangs *ret_hangs, struct error *error)
{
	const struct daemon_options *options = reporting->outbox.service->options;
	/* Whoever reads stdout wants to hear of every hang, unless a directory says that they have. */
	if (options->to_stdout && !options->state_directory)
		return 0;
	reporting->outbox.journal_seen = journal_is_available();
	int r = state_open(options->state_directory, &reporting->state, error);
	if (options->state_directory && r >= 0 && access(options->state_directory, W_OK) < 0)
		r = error_set(error, negative_errno(), "cannot write to %s: %s", options->state_directory,
		              strerror(errno));
	if (options->state_directory && r < 0)
		return r;
	if (r < 0)
		log_queued(LOG_WARNING, "%s; a restart will report the same hangs again", error->message);
	state_load(&reporting->state, ret_hangs);
	resend_soon(&reporting->resender);
	return 0;
}

void reporting_done(struct reporting *reporting)
{
	hooks_done(&reporting->hooks);
	clearance_done(&reporting->clearance);
	outbox_done(&reporting->outbox);
	resender_done(&reporting->resender);
	state_done(&reporting->state);
}
