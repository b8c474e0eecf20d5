/* Whatever is taken for thread dumps must give reports that render, and whose JSON reads back. */
#include "journal/fit.h"
#include "postmortem/dumps/dumps.h"
#include "report/json-read.h"

/* One format for each input is enough, and several times as fast. */
static void check(void *context, struct report *report)
{
	enum report_format format = *(size_t *)context % (FORMAT_HTML + 1);
	_cleanup_(freep) char *text = render_to_string(report, &(struct render_options){.format = format});
	_cleanup_(report_freep) struct report *again = NULL;
	if (format == FORMAT_JSON &&
	    report_from_json(text, strlen(text), &again, NULL, &(struct error){0}) < 0)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	_cleanup_(freep) char *text = text_decode((const char *)data, size, &size);
	_cleanup_(dump_set_done) struct dump_set set = {0};
	_cleanup_(vector_done) struct lines lines = {0};
	dumps_read(&set, NULL, text, size, &lines);
	return dumps_explain(&set, check, &size, &(struct error){0}) < 0 ? -1 : 0;
}
