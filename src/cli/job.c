#include "cli/job.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/printout.h"
#include "journal/send.h"

/* Most of a dump is spent waiting out its window, so several overlap well. */
#define JOBS_AT_ONCE 4

/* The child's answer. */
struct job_result {
	int status;
	unsigned reports;
	bool logging;           /* the output is complete, and the child is waiting for journald */
	struct run_title title; /* of its gravest report */
	struct error error;
};

static void fail(struct job *job)
{
	job->result->status = MAX(job->result->status, EXIT_CANNOT_INSPECT);
}

static void log_report(struct job *job, const struct report *report)
{
	struct entry_key key = journal_report_key(report);
	int r = journal_send_report(report);
	if (r < 0) {
		fail(job);
	} else if (r == SENT_TO_JOURNALD && journal_confirm(&key) == ENTRY_MISSING) {
		error_describe(&job->result->error,
		               "journald dropped the report on %s: the journal may be full or rate-limited, "
		               "or MaxLevelStore= or Storage= in journald.conf may rule it out",
		               job->subject);
	}
}

void job_emit(struct job *job, struct report *report)
{
	struct job_result *result = job->result;
	struct render_options *render = &job->output.render;
	if (job->inspect.symbols.no_files)
		report_warn(
			report,
			"the first attempt crashed or ran out of time, so no binary or debug file was read");

	if (render_selects_any(report, render)) {
		render->report_number = result->reports++;
		if (render->report_number)
			render_separator(render, job->rendered);
		struct run_title title = render_title(report, render);
		if (!render->report_number || title.gravity > result->title.gravity)
			result->title = title;
		report_render(report, render, job->rendered);
		result->status = MAX(result->status, (int)report_exit_status(report));
	} else {
		error_describe(&result->error, "%s has no thread '%s'; --all without --thread lists them",
		               job->subject, render->thread);
		fail(job);
	}
	if (fflush(job->rendered) != 0) {
		error_describe(&result->error, "cannot hold the report on %s in memory: %m", job->subject);
		fail(job);
	}

	result->logging = job->journal;
	if (job->journal)
		log_report(job, report);
	result->logging = false;
}

static int work_in_child(void *context, void *answer)
{
	struct job *job = context;
	job->result = answer;
	/* A report can have many megabytes, which stdio would write a page at a time. */
	static char buffer[128 * KIB];
	setvbuf(job->rendered, buffer, _IOFBF, sizeof(buffer));
	struct error error = {"failed for no stated reason"};
	if (job->work(job, &error) < 0) {
		job->result->error = error;
		fail(job);
	}
	return EXIT_SUCCESS;
}

static void start(struct job *job)
{
	_cleanup_(closep) int fd = open_nameless_file();
	job->rendered = fd < 0 ? NULL : fdopen(fd, "w+");
	if (!job->rendered) {
		job->start_error = fd < 0 ? fd : negative_errno();
		return;
	}
	TAKE_FD(fd);
	struct child_task task = {work_in_child, job, sizeof(*job->result), INSPECT_MEMORY_CAP};
	job->start_error = child_start(&task, &job->child);
	job->result = job->child.answer;
}

static void release(struct job *job)
{
	if (!job->rendered)
		return;
	fclose(TAKE_PTR(job->rendered));
	child_done(&job->child);
}

static int wait_for_child(struct job *job)
{
	if (job->start_error)
		return job->start_error;
	int r = child_wait(&job->child, inspect_deadline_us(&job->inspect));
	if (r != -ETIMEDOUT || !job->result->logging)
		return r;
	error_describe(&job->result->error, "journald does not answer, so the report on %s was not logged",
	               job->subject);
	fail(job);
	return 0;
}

static void describe_failure(const struct job *job, int cause, struct error *error)
{
	if (job->start_error)
		error_describe(error, "cannot start a process to inspect %s: %s", job->subject,
		               strerror(-cause));
	else if (cause == -ETIMEDOUT)
		error_describe(
			error,
			"gave up on %s after %s: it may be stuck in the kernel or on a dead file system",
			job->subject, timespan_format(inspect_deadline_us(&job->inspect)).text);
	else if (cause == EXIT_OUT_OF_MEMORY)
		error_describe(error, "inspecting %s takes more than the limit of %zu MiB of memory",
		               job->subject, INSPECT_MEMORY_CAP / MIB);
	else
		error_describe(
			error,
			"the inspector of %s crashed or was killed, twice; if nothing killed it, that is a bug in jhang",
			job->subject);
}

static int finish(struct job *job, struct printout *printout)
{
	int r = wait_for_child(job);
	if (r != 0 && !job->start_error) {
		release(job);
		job->inspect.symbols.no_files = true;
		start(job);
		r = wait_for_child(job);
	}

	int status = EXIT_CANNOT_INSPECT;
	if (r != 0) {
		struct error error;
		describe_failure(job, r, &error);
		printout_error(printout, error.message);
	} else {
		status = job->result->status;
		TERMINATE(job->result->title.text);
		if (job->result->reports)
			printout_add(printout, job->rendered, &job->result->title);
		if (job->result->error.message[0])
			printout_error(printout, job->result->error.message);
	}
	release(job);
	return status;
}

int jobs_run(struct job *jobs, size_t count)
{
	int highest = EXIT_NOTHING_FOUND;
	if (!count)
		return highest;
	struct printout printout;
	if (!printout_begin(&printout, &jobs[0].output))
		return EXIT_CANNOT_INSPECT;
	for (size_t i = 0; i < count; i++)
		jobs[i].output.render.input_number = i;
	for (size_t started = 0, finished = 0; finished < count; finished++) {
		while (started < MIN(count, finished + JOBS_AT_ONCE))
			start(&jobs[started++]);
		int status = finish(&jobs[finished], &printout);
		highest = MAX(highest, status);
	}
	return printout_end(&printout) ? highest : MAX(highest, EXIT_CANNOT_INSPECT);
}
