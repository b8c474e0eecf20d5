/* Any JSON that opens must render in every format, and what jhang writes it must read back. */
#include "journal/fit.h"
#include "report/json-read.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	_cleanup_(report_freep) struct report *report = NULL, *again = NULL;
	struct error error;
	if (report_from_json((const char *)data, size, &report, NULL, &error) < 0)
		return 0;
	for (enum report_format format = FORMAT_TEXT; format <= FORMAT_HTML; format++)
		free(render_to_string(report, &(struct render_options){.format = format, .all = size % 2}));
	render_title(report, &(struct render_options){.format = FORMAT_HTML});

	size_t omitted;
	_cleanup_(freep) char *json = report_json_within(report, size, &omitted);
	if (report_from_json(json, strlen(json), &again, NULL, &error) < 0)
		abort();
	return 0;
}
