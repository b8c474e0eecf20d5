/* Runs every line that may start a crash log through its parser, and on into a report. */
#pragma once

#include "postmortem/log-reader.h"

static inline int fuzz_crash_logs(const uint8_t *data, size_t size, bool (*starts_at)(const char *line))
{
	_cleanup_(freep) char *text = text_decode((const char *)data, size, &size);
	_cleanup_(vector_done) struct lines lines = {0};
	text_split(text, size, &lines);
	for (size_t i = 0; i < lines.count;) {
		_cleanup_(crash_log_done) struct crash_log log = {0};
		i = starts_at(lines.items[i]) ? crash_log_parse(&lines, i, &log) : i + 1;
		if (log.report)
			crash_log_explain(&log, &(struct symbol_options){.no_files = true}, NULL);
	}
	return 0;
}
