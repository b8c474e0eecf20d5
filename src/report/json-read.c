#include "report/json-read.h"

#include <limits.h>

#include "base/text.h"
#include "report/json-records.h"
#include "report/json-repair.h"

DEFINE_CLEANUP(json_tokener *, json_tokener_free)

struct reader {
	const char *at, *end;
	json_tokener *tokener;
	struct record_reader records;
};

/* json-c parses each value, but the outer object and the array of threads are stepped through here: a tree of
 * 10,000 threads would take gigabytes. */

static bool take(struct reader *reader, char wanted)
{
	while (reader->at < reader->end && *reader->at && strchr(" \t\r\n", *reader->at))
		reader->at++;
	if (reader->at == reader->end || *reader->at != wanted)
		return false;
	reader->at++;
	return true;
}

static bool take_value(struct reader *reader, json_object **ret)
{
	json_tokener_reset(reader->tokener);
	*ret = json_tokener_parse_ex(reader->tokener, reader->at, MIN(reader->end - reader->at, INT_MAX - 1));
	reader->at += json_tokener_get_parse_end(reader->tokener);
	return json_tokener_get_error(reader->tokener) == json_tokener_success;
}

static bool take_threads(struct reader *reader)
{
	if (take(reader, ']'))
		return true;
	do {
		_cleanup_(json_object_putp) json_object *thread = NULL;
		if (!take_value(reader, &thread))
			return false;
		records_read_thread(&reader->records, thread);
	} while (take(reader, ','));
	return take(reader, ']');
}

static bool take_member(struct reader *reader, json_object *head)
{
	_cleanup_(json_object_putp) json_object *key = NULL, *value = NULL;
	if (!take_value(reader, &key) || !json_object_is_type(key, json_type_string) || !take(reader, ':'))
		return false;
	const char *name = json_object_get_string(key);
	if (streq(name, "threads") && take(reader, '['))
		return take_threads(reader);
	return take_value(reader, &value) && json_object_object_add(head, name, TAKE_PTR(value)) == 0;
}

static bool take_report(struct reader *reader, json_object *head)
{
	if (!take(reader, '{'))
		return false;
	if (take(reader, '}'))
		return true;
	while (take_member(reader, head))
		if (!take(reader, ','))
			return take(reader, '}');
	return false;
}

static int read_report(struct reader *reader, struct error *error)
{
	_cleanup_(json_object_putp) json_object *head = json_object_new_object();
	const char *start = reader->at;
	if (!head)
		out_of_memory();
	bool whole = take_report(reader, head);

	int64_t schema = json_object_get_int64(json_member(head, "schema", json_type_int));
	if (schema > REPORT_SCHEMA)
		return error_set(
			error, -EPROTONOSUPPORT,
			"the report has schema %jd, and this jhang reads only schema %d: upgrade jhang",
			(intmax_t)schema, REPORT_SCHEMA);
	if (!whole)
		return error_set(error, -EBADMSG, "the JSON %s byte %zu: save the report again",
		                 reader->at == reader->end ? "is cut short after" : "is malformed at",
		                 (size_t)(reader->at - start));
	if (schema != REPORT_SCHEMA || !json_member(head, "findings", json_type_array))
		return error_set(
			error, -EBADMSG,
			"this JSON has no \"schema\" or \"findings\", so it is not from 'jhang --format=json'");

	records_read_rest(&reader->records, head);
	return 0;
}

/* Says where it stopped, whether or not it fails. */
static int read_whole_report(const char *text, size_t size, struct report **ret, size_t *ret_used,
                             struct error *error)
{
	_cleanup_(report_freep) struct report *report = report_new();
	_cleanup_(json_tokener_freep) json_tokener *tokener = json_tokener_new();
	if (!tokener)
		out_of_memory();
	struct reader reader = {.at = text, .end = text + size, .tokener = tokener, .records.report = report};
	int r = read_report(&reader, error);
	map_done(&reader.records.frames);
	*ret_used = reader.at - text;
	if (r >= 0)
		*ret = TAKE_PTR(report);
	return r;
}

/* `good` bytes of the text were well-formed. A terminal's prompt may follow a cut, but no more of the report.
 */
static struct report *read_cut_report(const char *text, size_t size, size_t good)
{
	_cleanup_(freep) char *closed = json_close_cut_text(text, good);
	_cleanup_(report_freep) struct report *report = NULL;
	struct error error;
	if (!closed || read_whole_report(closed, strlen(closed), &report, &(size_t){0}, &error) < 0 ||
	    memchr(text + good, '}', size - good))
		return NULL;
	report_warn_partial(report, "the report is cut short, so threads and frames are missing");
	return TAKE_PTR(report);
}

int report_from_json(const char *text, size_t size, struct report **ret, size_t *ret_used,
                     struct error *error)
{
	size_t used;
	int r = read_whole_report(text, size, ret, &used, error);
	if (r == -EBADMSG) {
		struct report *cut = read_cut_report(text, size, used);
		if (!cut)
			return r;
		*ret = cut;
		used = size;
		r = 0;
	}
	if (r >= 0 && ret_used)
		*ret_used = used;
	return r;
}
