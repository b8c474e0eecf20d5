#include "daemon/common/inspector.h"

#include "base/file.h"
#include "daemon/common/report-file.h"

static int make_report(void *context, void *answer)
{
	const struct inspector *inspector = context;
	struct digest *digest = answer;
	_cleanup_(report_freep) struct report *report = NULL;
	struct symbol_options symbols = {.no_files = inspector->no_files};
	if (inspector->make_report(inspector->context, &symbols, digest, &report) < 0)
		return EXIT_FAILURE;
	if (!report || !report->findings.count)
		return EXIT_SUCCESS;
	int r = report_file_write(inspector->report_fd, report);
	if (r < 0)
		return error_set(&digest->error, EXIT_FAILURE, "cannot keep the report: %s", strerror(-r));
	return EXIT_SUCCESS;
}

static int launch(struct inspector *inspector);

static void on_done(void *context, int status, void *answer)
{
	struct inspector *inspector = context;
	struct digest *digest = answer;
	inspector->worker = NULL;
	digest_sanitise(digest);
	if (status == EXIT_SUCCESS) {
		inspector->done(inspector->context, digest, NULL);
		return;
	}
	if (status == EXIT_FAILURE && *digest->error.message) {
		inspector->done(inspector->context, NULL, digest->error.message);
		return;
	}
	/* A damaged binary or a dead file system may be what ended it. */
	bool was_second_try = TAKE(inspector->no_files, true);
	if (was_second_try || launch(inspector) < 0)
		inspector->done(inspector->context, NULL, worker_failure(status));
}

static int launch(struct inspector *inspector)
{
	closep(&inspector->report_fd);
	inspector->report_fd = open_nameless_file();
	if (inspector->report_fd < 0)
		return inspector->report_fd;
	struct worker_spec spec = {
		.work = make_report,
		.done = on_done,
		.context = inspector,
		.answer_size = sizeof(struct digest),
		.memory_cap = INSPECT_MEMORY_CAP,
		.timeout_us = inspector->timeout_us,
		.keep_fds = {inspector->report_fd, inspector->keep_fds[0], inspector->keep_fds[1]},
	};
	inspector->worker = worker_start(inspector->workers, &spec);
	return inspector->worker ? 0 : negative_errno();
}

int inspector_start(struct inspector *inspector, struct workers *workers)
{
	inspector->workers = workers;
	inspector->report_fd = -1;
	inspector->no_files = false;
	int r = launch(inspector);
	if (r < 0)
		inspector_end(inspector);
	return r;
}

void inspector_end(struct inspector *inspector)
{
	worker_cancel(TAKE_PTR(inspector->worker));
	closep(&inspector->report_fd);
	inspector->report_fd = -1;
}
