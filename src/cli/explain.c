#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/job.h"
#include "cli/verbs.h"
#include "postmortem/explain.h"

// clang-format off
static const struct command_syntax syntax = {
	.help = "Usage: jhang explain [OPTION...] FILE...\n\n"
		"Prints a report on each hs_err log, Android tombstone, core dump or saved JSON\n"
		"report in the files. A FILE of - is standard input.\n\n"
		"Options:\n"
		SYMBOL_HELP OUTPUT_HELP,
	.man_page = "jhang-explain(1)",
	.long_options = (const struct option[]){SYMBOL_OPTIONS, OUTPUT_OPTIONS, HELP_OPTION, {0}},
};
// clang-format on

struct source {
	const char *path; /* NULL for standard input */
	bool is_stream;
	int fd; /* of a stream: what it held, or a negative errno */
};

/* Not /tmp, which is often in memory, since a core is as large as the heap. */
static const char *spool_directory(void)
{
	const char *chosen = getenv("TMPDIR");
	return chosen && *chosen ? chosen : "/var/tmp";
}

static bool is_zeros(const char *bytes, size_t size)
{
	return !bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0;
}

/* Most of a core is zeros, which a hole stands for. */
static int append_sparsely(int fd, const char *bytes, size_t size)
{
	if (!is_zeros(bytes, size))
		return write_all(fd, bytes, size);
	return lseek(fd, size, SEEK_CUR) < 0 ? negative_errno() : 0;
}

/* A core is read out of order, and a second attempt reads everything again. */
static int spool(FILE *stream)
{
	_cleanup_(freep) char *name = xasprintf("%s/jhang-XXXXXX", spool_directory());
	_cleanup_(closep) int fd = mkostemp(name, O_CLOEXEC);
	if (fd < 0 || unlink(name) < 0)
		return negative_errno();

	char block[64 * KIB];
	size_t total = 0, limit = EXPLAIN_SIZE_MAX;
	for (size_t size; total <= limit && (size = fread(block, 1, sizeof(block), stream)); total += size) {
		if (!total && size >= SELFMAG && memcmp(block, ELFMAG, SELFMAG) == 0)
			limit = SIZE_MAX;
		int r = append_sparsely(fd, block, size);
		if (r < 0)
			return r;
	}
	return ferror(stream) || ftruncate(fd, total) < 0 ? negative_errno() : TAKE_FD(fd);
}

static struct source source_of(const char *operand)
{
	struct stat status;
	if (streq(operand, "-")) {
		bool seekable = fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode) &&
		                lseek(STDIN_FILENO, 0, SEEK_CUR) == 0;
		return (struct source){.is_stream = true, .fd = seekable ? dup(STDIN_FILENO) : spool(stdin)};
	}
	if (stat(operand, &status) < 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))
		return (struct source){.path = operand, .fd = -1};
	_cleanup_(fclosep) FILE *stream = fopen(operand, "re");
	return (struct source){.is_stream = true, .fd = stream ? spool(stream) : negative_errno()};
}

static void emit(void *job, struct report *report)
{
	job_emit(job, report);
}

static int explain_one(struct job *job, struct error *error)
{
	const struct source *source = job->context;
	if (source->is_stream && source->fd < 0)
		return error_set(error, source->fd, "cannot copy %s to a temporary file in %s ($TMPDIR): %s",
		                 job->subject, spool_directory(), strerror(-source->fd));
	_cleanup_(closep) int opened = source->is_stream ? -1 : open_regular_at(AT_FDCWD, source->path);
	if (!source->is_stream && opened < 0)
		return error_set(error, opened, "cannot open %s: %s", job->subject, strerror(-opened));

	struct explain_input input = {
		.fd = source->is_stream ? source->fd : opened,
		.name = job->subject,
		.path = source->path,
		.options = &job->inspect,
		.emit = emit,
		.context = job,
	};
	return explain_file(&input, error);
}

int verb_explain(int argc, char **argv)
{
	struct job model = {.work = explain_one, .output = output_defaults()};
	for (int option; (option = next_option(argc, argv, &syntax)) >= 0;) {
		take_output_option(option, &model.output);
		take_symbol_option(option, &model.inspect.symbols);
	}
	char **operands = argv + optind;
	size_t count = argc - optind, from_stdin = 0;
	for (size_t i = 0; i < count; i++)
		from_stdin += streq(operands[i], "-");
	if (!count)
		usage_error("name a crash log, a core dump or a JSON report, or - for standard input");
	if (from_stdin > 1)
		usage_error("standard input can be read only once");
	if (count > from_stdin)
		require_proc();

	_cleanup_(freep) struct source *sources = xcalloc(count, sizeof(*sources));
	_cleanup_(freep) struct job *jobs = xcalloc(count, sizeof(*jobs));
	for (size_t i = 0; i < count; i++) {
		sources[i] = source_of(operands[i]);
		jobs[i] = model;
		jobs[i].context = &sources[i];
		jobs[i].subject = streq(operands[i], "-") ? "standard input" : operands[i];
	}
	int status = jobs_run(jobs, count);
	for (size_t i = 0; i < count; i++)
		closep(&sources[i].fd);
	symbol_options_done(&model.inspect.symbols);
	return status;
}
