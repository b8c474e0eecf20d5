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
		"report in the files, and on the thread dumps of each process, which count as one\n"
		"history. A FILE of - is standard input.\n\n"
		"Options:\n"
		SYMBOL_HELP OUTPUT_HELP,
	.man_page = "jhang-explain(1)",
	.long_options = (const struct option[]){SYMBOL_OPTIONS, OUTPUT_OPTIONS, HELP_OPTION, {0}},
};
// clang-format on

struct source {
	const char *name; /* for messages */
	const char *path; /* NULL for standard input */
	enum dump_handling dumps;
	bool is_stream;
	int fd; /* of a stream: what it held, or a negative errno */
};
VECTOR_TYPE(sources, struct source);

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

/* On success the caller closes `ret->fd`. */
static int open_source(struct job *job, const struct source *source, struct explain_input *ret,
                       struct error *error)
{
	if (source->is_stream && source->fd < 0)
		return error_set(error, source->fd, "cannot copy %s to a temporary file in %s ($TMPDIR): %s",
		                 source->name, spool_directory(), strerror(-source->fd));
	int fd = source->is_stream ? dup(source->fd) : open_regular_at(AT_FDCWD, source->path);
	if (fd < 0) {
		int r = source->is_stream ? negative_errno() : fd;
		return error_set(error, r, "cannot open %s: %s", source->name, strerror(-r));
	}
	*ret = (struct explain_input){fd, source->name, source->path, &job->inspect, emit, job};
	return 0;
}

static int explain_one(struct job *job, struct error *error)
{
	const struct source *source = job->context;
	struct explain_input input;
	int r = open_source(job, source, &input, error);
	if (r < 0)
		return r;
	r = explain_file(&input, source->dumps, error);
	close(input.fd);
	return r;
}

static int explain_dumps_together(struct job *job, struct error *error)
{
	const struct sources *sources = job->context;
	_cleanup_(dump_set_done) struct dump_set set = {0};
	FOREACH (source, *sources) {
		struct explain_input input;
		if (open_source(job, source, &input, error) < 0)
			continue;
		explain_gather_dumps(&input, &set);
		close(input.fd);
	}
	return dumps_explain(&set, emit, job, error);
}

static int run(const struct job *model, struct sources *sources)
{
	_cleanup_(vector_done) VECTOR(struct job) jobs = {0};
	FOREACH (source, *sources) {
		struct job *job = VECTOR_ADD(&jobs, *model);
		job->work = explain_one;
		job->context = source;
		job->subject = source->name;
	}
	if (sources->count > 1) {
		struct job *job = VECTOR_ADD(&jobs, *model);
		job->work = explain_dumps_together;
		job->context = sources;
		job->subject = "the thread dumps";
	}
	return jobs_run(jobs.items, jobs.count);
}

int verb_explain(int argc, char **argv)
{
	struct job model = {.output = output_defaults()};
	for (int option; (option = next_option(argc, argv, &syntax)) >= 0;) {
		take_output_option(option, &model.output);
		take_symbol_option(option, &model.inspect.symbols);
	}
	char **operands = argv + optind;
	size_t count = argc - optind, from_stdin = 0;
	for (size_t i = 0; i < count; i++)
		from_stdin += streq(operands[i], "-");
	if (!count)
		usage_error(
			"name a thread dump, a crash log, a core dump or a JSON report, or - for standard input");
	if (from_stdin > 1)
		usage_error("standard input can be read only once");
	if (count > from_stdin)
		require_proc();

	_cleanup_(vector_done) struct sources sources = {0};
	for (size_t i = 0; i < count; i++) {
		struct source *source = VECTOR_ADD(&sources, source_of(operands[i]));
		source->name = streq(operands[i], "-") ? "standard input" : operands[i];
		source->dumps = count == 1 ? DUMPS_EXPLAINED : DUMPS_LEFT;
	}
	int status = run(&model, &sources);
	FOREACH (source, sources)
		closep(&source->fd);
	symbol_options_done(&model.inspect.symbols);
	return status;
}
