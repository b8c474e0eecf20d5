#include "daemon/examination.h"

#include <sys/mman.h>

#include "base/file.h"
#include "journal/fit.h"

/* Thousands of deep stacks could make a report that no later step has the time or memory for. */
#define REPORT_KEPT_MAX (16 * MIB)

static int write_report(const struct report *report, int fd, struct error *error)
{
	size_t omitted;
	_cleanup_(freep) char *json = report_json_within(report, REPORT_KEPT_MAX, &omitted);
	if (dprintf(fd, "%s\n", json) < 0)
		return error_set(error, EXIT_FAILURE, "cannot keep the report: %s", strerror(errno));
	return EXIT_SUCCESS;
}

static int examine(void *context, void *shared)
{
	const struct examination *examination = context;
	struct verdict *verdict = shared;
	_cleanup_(report_freep) struct report *report = NULL;
	struct symbol_options symbols = {.no_files = examination->no_files};
	if (examination->examine(examination->context, &symbols, verdict, &report) < 0)
		return EXIT_FAILURE;
	if (!report || !report->findings.count)
		return EXIT_SUCCESS;
	return write_report(report, examination->report_fd, &verdict->error);
}

static int launch(struct examination *examination);

static void on_done(void *context, int status, void *shared)
{
	struct examination *examination = context;
	struct verdict *verdict = shared;
	examination->worker = NULL;
	verdict_sanitise(verdict);
	if (status == EXIT_SUCCESS) {
		examination->done(examination->context, verdict, NULL);
		return;
	}
	bool explained = status == EXIT_FAILURE && *verdict->error.message;
	if (explained || TAKE(examination->no_files, true) || launch(examination) < 0)
		examination->done(examination->context, NULL,
		                  explained ? verdict->error.message : worker_failure(status));
}

static int launch(struct examination *examination)
{
	closep(&examination->report_fd);
	examination->report_fd = memfd_create("jhang-report", MFD_CLOEXEC);
	if (examination->report_fd < 0)
		return negative_errno();
	struct worker_spec spec = {
		.work = examine,
		.done = on_done,
		.context = examination,
		.shared_size = sizeof(struct verdict),
		.memory_cap = INSPECT_MEMORY_CAP,
		.timeout_us = examination->timeout_us,
		.keep_fds = {examination->report_fd, examination->keep_fds[0], examination->keep_fds[1]},
	};
	examination->worker = worker_start(examination->workers, &spec);
	return examination->worker ? 0 : negative_errno();
}

int examination_start(struct examination *examination, struct workers *workers)
{
	examination->workers = workers;
	examination->report_fd = -1;
	examination->no_files = false;
	int r = launch(examination);
	if (r < 0)
		examination_end(examination);
	return r;
}

void examination_end(struct examination *examination)
{
	worker_cancel(TAKE_PTR(examination->worker));
	closep(&examination->report_fd);
	examination->report_fd = -1;
}
