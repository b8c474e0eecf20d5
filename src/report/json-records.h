/* From parsed JSON to the parts of a report. A value of the wrong type counts as absent. */
#pragma once

#include "base/map.h"
#include "report/json-schema.h"

struct record_reader {
	struct report *report;
	struct map frames; /* by a hash of the frame, so that threads share them again */
};

void records_read_thread(struct record_reader *reader, json_object *object);
/* `head` is the report without its threads, which must all have been read. */
void records_read_rest(struct record_reader *reader, json_object *head);
