#include "daemon/metrics/metrics-file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/text.h"
#include "daemon/common/log-queue.h"
#include "daemon/metrics/exposition.h"

/* However short the interval. */
#define WRITE_INTERVAL_MIN_US (500 * MSEC)
#define WRITE_TIMEOUT_US (30 * SEC)
/* A child that is stuck on a disk stays, so the next one must not follow soon. */
#define REST_AFTER_TIMEOUT_US (5 * MINUTE)

static int write_new_file(const struct metrics_file *file, const char *path)
{
	/* The folder may be the exporter's, so nothing that is there already is written through. */
	unlink(path);
	FILE *out = fopen(path, "wxe");
	if (!out)
		return negative_errno();
	exposition_print(file->watches, &file->service->tally, out);
	/* The exporter is another user, whatever our umask says. */
	bool written = fchmod(fileno(out), 0644) == 0 && !ferror(out);
	return fclose(out) == 0 && written ? 0 : negative_errno();
}

static int replace_file(const struct metrics_file *file, const char *path, bool is_trial)
{
	/* A rename would do away with /dev/null or /dev/stdout. */
	struct stat status;
	if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
		return S_ISDIR(status.st_mode) ? -EISDIR : -EBADFD;
	/* node_exporter reads only *.prom. */
	_cleanup_(freep) char *unfinished = xasprintf("%s.tmp", path);
	int r = write_new_file(file, unfinished);
	if (r >= 0 && !is_trial && rename(unfinished, path) < 0)
		r = negative_errno();
	if (r < 0 || is_trial)
		unlink(unfinished);
	return r;
}

static const char *cause_and_cure(int error)
{
	switch (error) {
	case ENOENT:
		return "its folder does not exist; create it";
	case EISDIR:
		return "that is a folder; name a file in it, such as jhang.prom";
	case EBADFD:
		return "that is a link or a special file, which would be replaced; name a plain file";
	case EROFS:
		return "its folder is read-only here; for the service, add it to ReadWritePaths= with \"systemctl edit jhang\", and restart";
	case EACCES:
		return "its folder does not let us write; the service needs one that root owns, or whose group is root and may write";
	default:
		return strerror(error);
	}
}

static int describe_result(int r, const char *path, struct error *error)
{
	return r < 0 ? error_set(error, r, "cannot write the metrics to %s: %s", path, cause_and_cure(-r))
	             : 0;
}

int metrics_file_check(const struct metrics_file *file, const char *path, struct error *error)
{
	return describe_result(replace_file(file, path, true), path, error);
}

static int write_in_child(void *context, void *answer)
{
	const struct metrics_file *file = context;
	/* The exporter would go on serving it. */
	if (file->outdated_path)
		unlink(file->outdated_path);
	return file->path ? -describe_result(replace_file(file, file->path, false), file->path, answer) : 0;
}

static void on_written(void *context, int status, void *answer)
{
	struct metrics_file *file = context;
	const struct error *error = answer;
	file->writer = NULL;
	free(TAKE_PTR(file->outdated_path));
	if (status == -ETIMEDOUT)
		file->not_before = monotonic_us() + REST_AFTER_TIMEOUT_US;
	if (TAKE(file->failure, status) == status || !file->path)
		return;
	if (status == 0)
		log_queued(LOG_INFO, "writing the metrics to %s again", file->path);
	else if (*error->message)
		log_queued(LOG_ERR, "%s", error->message);
	else
		log_queued(LOG_ERR, "cannot write the metrics to %s: %s", file->path, worker_failure(status));
}

static void change_path(struct metrics_file *file, const char *path)
{
	free(file->outdated_path);
	file->outdated_path = TAKE(file->path, path ? xstrdup(path) : NULL);
	/* What could not be written is not ours to remove. */
	if (TAKE(file->failure, 0))
		free(TAKE_PTR(file->outdated_path));
	file->not_before = 0;
	if (path && !ends_with(path, ".prom"))
		log_queued(LOG_WARNING,
		           "node_exporter will pass over %s, since its name does not end in .prom", path);
}

void metrics_file_update(struct metrics_file *file, const char *path)
{
	if (file->writer)
		return;
	if (!same_text(path, file->path))
		change_path(file, path);
	if ((!file->path && !file->outdated_path) || monotonic_us() < file->not_before)
		return;
	file->not_before = monotonic_us() + WRITE_INTERVAL_MIN_US;
	struct worker_spec spec = {write_in_child, on_written, file, sizeof(struct error),
	                           .timeout_us = WRITE_TIMEOUT_US};
	file->writer = worker_start(&file->service->workers, &spec);
}

void metrics_file_done(struct metrics_file *file)
{
	free(file->path);
	free(file->outdated_path);
}
