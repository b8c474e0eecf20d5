/* json-c parses each thread, but what lies between them is stepped through here: a tree of a whole dump would
 * take twenty times its size, and a dump that is cut short would give nothing. */
#include "postmortem/dumps/read/json.h"

#include "base/json.h"
#include "base/text.h"
#include "postmortem/dumps/read/json-thread.h"
#include "postmortem/dumps/read/landmarks.h"
#include "postmortem/scan.h"

#define BLANKS " \t\r\n"

struct reader {
	struct dump_set *set;
	const char *start, *at, *end;
	json_tokener *tokener;
	struct dump heading; /* what is known of the next dump, until its first thread comes */
	struct dump *dump;
	size_t open_brackets; /* of the list of containers, since it began */
};

static const char *skip_blanks(const char *text)
{
	return text ? text + strspn(text, BLANKS) : NULL;
}

/* Where the value starts, if the text starts with that key. */
static const char *value_of_key(const char *text, const char *quoted_key)
{
	return skip_blanks(starts_with(skip_blanks(starts_with(text, quoted_key)), ":"));
}

static const char *without_quote(const char *value)
{
	return starts_with(value, "\"") ?: value;
}

static bool take_thread(struct reader *reader)
{
	json_tokener_reset(reader->tokener);
	_cleanup_(json_object_putp) json_object *object = json_tokener_parse_ex(
		reader->tokener, reader->at, MIN(reader->end - reader->at, INT_MAX - 1));
	reader->at += json_tokener_get_parse_end(reader->tokener);
	enum dump_format format;
	if (!object || !json_thread_format(object, &format))
		return false;
	if (!reader->dump || reader->dump->format != format) {
		reader->heading.format = format;
		reader->heading.has_start = true;
		reader->dump = dump_set_add(reader->set, &reader->heading);
		reader->heading = (struct dump){0};
	}
	json_thread_add(reader->set, reader->dump, object);
	return true;
}

/* From just after the bracket that opens them. */
static void take_threads(struct reader *reader)
{
	bool is_whole = true;
	while (is_whole && *(reader->at += strspn(reader->at, BLANKS ",")) == '{' &&
	       !dump_set_is_full(reader->set))
		is_whole = take_thread(reader);
	is_whole &= *reader->at == ']';
	reader->at += is_whole;

	struct dump *dump = reader->dump;
	if (dump && dump->format == DUMP_MXBEAN)
		TAKE_PTR(reader->dump)->has_end = is_whole;
	else if (dump && !is_whole)
		reader->open_brackets = 0;
}

static void take_key(struct reader *reader)
{
	const char *key = reader->at++, *value;
	struct dump *dump = reader->dump ?: &reader->heading;
	if (value_of_key(key, "\"threadDump\"")) {
		reader->dump = NULL;
		reader->heading = (struct dump){0};
	} else if ((value = starts_with(value_of_key(key, "\"threadContainers\""), "["))) {
		reader->at = value;
		reader->open_brackets = 1;
	} else if ((value = starts_with(value_of_key(key, "\"threads\""), "["))) {
		reader->at = value;
		take_threads(reader);
	} else {
		scan_id(without_quote(value_of_key(key, "\"processId\"")), &dump->pid);
		dump_time_parse(without_quote(value_of_key(key, "\"time\"")), &dump->time);
		dump_version_parse(reader->set, without_quote(value_of_key(key, "\"runtimeVersion\"")), dump);
	}
}

static void take_bracket(struct reader *reader)
{
	bool starts_line = reader->at == reader->start || reader->at[-1] == '\n';
	bool opens = *reader->at++ == '[';
	/* Spring Boot 1 gives the threads with nothing around them. */
	if (opens && starts_line)
		take_threads(reader);
	else if (opens)
		reader->open_brackets += reader->open_brackets > 0;
	else if (reader->open_brackets && !--reader->open_brackets && reader->dump)
		reader->dump->has_end = true;
}

void dumps_read_json(struct dump_set *set, const char *text, size_t size)
{
	if (!strchr(text, '{') || !contains_any(text, STRINGS("\"threadContainers\"", "\"threadState\"")))
		return;
	struct reader reader = {set, text, text, text + size, json_tokener_new()};
	if (!reader.tokener)
		out_of_memory();
	while (*(reader.at += strcspn(reader.at, "\"[]\n")) && !dump_set_is_full(set)) {
		if (*reader.at == '"')
			take_key(&reader);
		else if (*reader.at != '\n')
			take_bracket(&reader);
		else if (!strncasecmp(++reader.at, "Date: ", strlen("Date: ")))
			dump_http_time_parse(reader.at + strlen("Date: "), &reader.heading.time);
	}
	json_tokener_free(reader.tokener);
}
