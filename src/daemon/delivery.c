#include "daemon/delivery.h"

#include <limits.h>

#include "base/file.h"
#include "base/utf8.h"
#include "report/json-read.h"
#include "report/json-write.h"
#include "report/phrases.h"

#define REPORT_SIZE_MAX (1024 * MIB)

static int load_report(int report_fd, struct report **ret)
{
	_cleanup_(closep) int fd = reopen_regular(report_fd);
	_cleanup_(freep) char *json = NULL;
	size_t size = 0;
	int r = fd < 0 ? fd : read_all(fd, REPORT_SIZE_MAX, &json, &size);
	if (r < 0)
		return r;
	return report_from_json(json, size, ret, NULL, &(struct error){0}) < 0 ? -EBADMSG : 0;
}

/* Shaped as a report without findings, so that one reader serves both. */
static void print_recovery_json(const struct recovery *recovery, FILE *out)
{
	_cleanup_(report_freep) struct report *report = report_new();
	report->id = recovery->report_id;
	json_object *line = json_from_record(report_fields, report), *details = json_object_new_object();
	json_object_object_add(details, "fingerprint", json_object_new_string(recovery->fingerprint));
	json_object_object_add(details, "summary", json_object_new_string(recovery->summary));
	json_object_object_add(line, "schema", json_object_new_int(REPORT_SCHEMA));
	json_object_object_add(line, "process", json_from_record(process_fields, &recovery->process));
	json_object_object_add(line, "recovered", details);
	json_object_object_add(line, "findings", json_object_new_array());
	json_write(line, out);
	fputc('\n', out);
	json_object_put(line);
}

static void print_recovery_text(const struct recovery *recovery, FILE *out)
{
	_cleanup_(arena_done) struct arena arena = {0};
	fputs_printable(arena_printf(&arena, "RECOVERED in %s: %s",
	                             phrase_process(&arena, &recovery->process), recovery->summary),
	                out);
	fputc('\n', out);
}

/* In pieces that a pipe takes whole or not at all, so that the next try knows where to go on. */
static int print_rest(const struct delivery *delivery, const struct report *report,
                      struct delivery_result *result)
{
	_cleanup_(freep) char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);
	if (!out)
		return negative_errno();
	if (report)
		report_render(report, &(struct render_options){.format = delivery->options->format}, out);
	else if (delivery->options->format == FORMAT_JSON)
		print_recovery_json(&delivery->recovery, out);
	else
		print_recovery_text(&delivery->recovery, out);
	if (fclose(out) != 0)
		return negative_errno();

	for (size_t at; (at = delivery->skip + result->written) < size;) {
		ssize_t written =
			TEMP_FAILURE_RETRY(write(STDOUT_FILENO, text + at, MIN(size - at, PIPE_BUF)));
		if (written < 0)
			return negative_errno();
		result->written += written;
	}
	return 0;
}

static int send_to_journal(const struct delivery *delivery, const struct report *report,
                           struct delivery_result *result)
{
	result->journal_seen = journal_is_available();
	if (!result->journal_seen && delivery->wait_for_journal)
		return -ECONNREFUSED;
	return report ? journal_send_report(report) : journal_send_recovery(&delivery->recovery);
}

int delivery_run(const struct delivery *delivery, struct delivery_result *result)
{
	_cleanup_(report_freep) struct report *report = NULL;
	int r = delivery->report_fd < 0 ? 0 : load_report(delivery->report_fd, &report);
	result->loaded = r >= 0;
	if (r >= 0)
		r = (delivery->options->to_stdout ? print_rest : send_to_journal)(delivery, report, result);
	result->error = r < 0 ? -r : 0;
	return r < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
