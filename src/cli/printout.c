#include "cli/printout.h"

#include "base/file.h"
#include "base/log.h"
#include "cli/pager.h"

static void copy(FILE *from, FILE *to)
{
	char buffer[64 * KIB];
	if (fseek(from, 0, SEEK_SET) < 0)
		return;
	for (size_t size = sizeof(buffer); size == sizeof(buffer) && !ferror(to);) {
		size = fread(buffer, 1, sizeof(buffer), from);
		fwrite(buffer, 1, size, to);
	}
	/* A child that is forked later must not inherit any of it. */
	fflush(to);
}

bool printout_begin(struct printout *printout, struct output_options *output)
{
	*printout = (struct printout){.output = output};
	if (!render_sums_up(&output->render))
		return true;
	/* Not on the heap, which counts against the cap of each later child. */
	_cleanup_(closep) int fd = open_nameless_file();
	printout->held = fd < 0 ? NULL : fdopen(fd, "w+");
	if (!printout->held) {
		log_error("cannot hold the reports in memory: %s", strerror(fd < 0 ? -fd : errno));
		return false;
	}
	TAKE_FD(fd);
	return true;
}

static void print_opening(struct printout *printout)
{
	const struct render_options *render = &printout->output->render;
	pager_open(printout->output);
	render_opening(&printout->title, render, stdout);
	render_errors(printout->errors.items, printout->errors.count, render, stdout);
}

void printout_add(struct printout *printout, FILE *rendered, const struct run_title *title)
{
	FILE *out = printout->held ?: stdout;
	bool is_first = !TAKE(printout->has_reports, true);
	if (is_first || title->gravity > printout->title.gravity)
		printout->title = *title;
	if (!is_first)
		render_separator(&printout->output->render, out);
	else if (!printout->held)
		print_opening(printout);
	copy(rendered, out);
}

void printout_error(struct printout *printout, const char *message)
{
	log_error("%s", message);
	VECTOR_ADD(&printout->errors, arena_strdup(&printout->arena, message));
}

bool printout_end(struct printout *printout)
{
	bool is_whole = !printout->held || !ferror(printout->held);
	if (!is_whole) {
		log_error("cannot hold the reports in memory; name fewer inputs at a time");
	} else if (printout->has_reports) {
		if (printout->held) {
			print_opening(printout);
			copy(printout->held, stdout);
		}
		render_closing(&printout->output->render, stdout);
	}
	fclosep(&printout->held);
	free(printout->errors.items);
	arena_done(&printout->arena);
	return is_whole;
}
