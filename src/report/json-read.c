#include "report/json-read.h"

#include <limits.h>
#include <time.h>

#include "base/hash.h"
#include "base/map.h"
#include "base/text.h"
#include "base/timespan.h"
#include "base/utf8.h"
#include "model/origin.h"
#include "report/json-schema.h"

DEFINE_CLEANUP(json_tokener *, json_tokener_free)

struct reader {
	const char *at, *end;
	json_tokener *tokener;
	struct report *report;
	struct map frames; /* by a hash of the frame, so that threads share them again */
};

/* Each of these takes a value of any type, or NULL, and treats the wrong type as absent. */

static json_object *member(json_object *object, const char *key, json_type type)
{
	json_object *value;
	return json_object_object_get_ex(object, key, &value) && json_object_is_type(value, type) ? value
	                                                                                          : NULL;
}

static size_t length_of(json_object *array)
{
	return array ? json_object_array_length(array) : 0;
}

static const char *raw_string(json_object *value)
{
	return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

static const char *keep_string(struct arena *arena, json_object *value)
{
	return raw_string(value) ? utf8_repair(arena, raw_string(value), json_object_get_string_len(value))
	                         : NULL;
}

static bool read_number(json_object *value, uint64_t limit, uint64_t *ret)
{
	if (!json_object_is_type(value, json_type_int) || json_object_get_int64(value) < 0 ||
	    json_object_get_uint64(value) > limit)
		return false;
	*ret = json_object_get_uint64(value);
	return true;
}

static bool read_address(json_object *value, uint64_t *ret)
{
	return parse_u64(starts_with(raw_string(value), "0x"), 16, ret) >= 0;
}

static uint64_t read_time(json_object *value)
{
	struct tm parts = {0};
	const char *rest = strptime(raw_string(value) ?: "", "%Y-%m-%dT%H:%M:%S", &parts);
	time_t seconds = rest ? timegm(&parts) : -1;
	if (seconds < 0)
		return 0;
	uint64_t time_us = seconds * SEC, scale = SEC;
	if (*rest == '.')
		while (*++rest >= '0' && *rest <= '9')
			time_us += (*rest - '0') * (scale /= 10);
	return time_us;
}

/* Returns false if an enum that the record cannot do without has no known value. */
static bool read_field(struct arena *arena, const struct field *field, json_object *value, char *record)
{
	void *target = record + field->offset;
	uint64_t number;
	switch (field->type) {
	case FIELD_STRING:
		*(const char **)target = keep_string(arena, value);
		break;
	case FIELD_BOOL:
		*(bool *)target =
			json_object_is_type(value, json_type_boolean) && json_object_get_boolean(value);
		break;
	case FIELD_INT:
		*(int *)target = read_number(value, INT_MAX, &number) ? (int)number : 0;
		break;
	case FIELD_INDEX:
		*(unsigned *)target = read_number(value, UINT_MAX, &number) ? number : UINT_MAX;
		break;
	case FIELD_U64:
		read_number(value, UINT64_MAX, target);
		break;
	case FIELD_ADDRESS:
		if (read_address(value, target) && field->flag_offset)
			*(bool *)(record + field->flag_offset) = true;
		break;
	case FIELD_TIME:
		*(uint64_t *)target = read_time(value);
		break;
	case FIELD_ENUM: {
		int known = value_of(field->names, raw_string(value));
		*(int *)target = MAX(known, 0);
		return known >= 0 || !field->always;
	}
	}
	return true;
}

static bool read_record(struct arena *arena, const struct field *fields, json_object *object, void *record)
{
	bool understood = true;
	for (const struct field *field = fields; field->key; field++)
		understood &= read_field(arena, field, json_object_object_get(object, field->key), record);
	return understood;
}

static const struct frame *read_frame(struct reader *reader, json_object *object)
{
	if (!json_object_is_type(object, json_type_object))
		return NULL;
	const char *text = json_object_to_json_string_ext(object, JSON_C_TO_STRING_PLAIN);
	uint64_t hash = hash_string(HASH_START, text);
	struct known_frame {
		const char *text;
		struct frame *frame;
	} *known = map_get(&reader->frames, hash);
	if (known && streq(known->text, text))
		return known->frame;

	struct frame *frame = ARENA_NEW(&reader->report->arena, struct frame);
	read_record(&reader->report->arena, frame_fields, object, frame);
	if (!member(object, "origin", json_type_string))
		frame->origin = frame->kind == FRAME_JAVA ? java_origin(frame->function)
		                                          : module_origin(frame->module);

	known = ARENA_NEW(&reader->frames.arena, struct known_frame);
	*known = (struct known_frame){arena_strdup(&reader->frames.arena, text), frame};
	map_put(&reader->frames, hash, known);
	return frame;
}

static const struct wait *read_wait(struct report *report, json_object *object)
{
	if (!object)
		return NULL;
	struct wait *wait = ARENA_NEW(&report->arena, struct wait);
	if (!read_record(&report->arena, wait_fields, object, wait)) {
		report_warn(report,
		            "waits of the unknown kind '%.60s' are left out: a newer jhang may know it",
		            raw_string(json_object_object_get(object, "kind")) ?: "");
		return NULL;
	}
	if (wait->owner && wait->owner_state == OWNER_UNKNOWN)
		wait->owner_state = OWNER_THREAD;
	return wait;
}

static void read_thread(struct reader *reader, json_object *object)
{
	if (!json_object_is_type(object, json_type_object))
		return;
	struct arena *arena = &reader->report->arena;
	struct thread *thread = VECTOR_ADD(&reader->report->threads, (struct thread){0});
	read_record(arena, thread_fields, object, thread);
	thread->wait = read_wait(reader->report, member(object, "wait", json_type_object));

	json_object *frames = member(object, "frames", json_type_array);
	thread->frames.items = arena_alloc(arena, length_of(frames), sizeof(*thread->frames.items));
	for (size_t i = 0; i < length_of(frames); i++) {
		const struct frame *frame = read_frame(reader, json_object_array_get_idx(frames, i));
		if (frame)
			thread->frames.items[thread->frames.count++] = frame;
	}

	json_object *holds = member(object, "holds", json_type_array);
	thread->holds.items = arena_alloc(arena, length_of(holds), sizeof(*thread->holds.items));
	for (size_t i = 0; i < length_of(holds); i++) {
		struct held_monitor *held = &thread->holds.items[thread->holds.count++];
		read_record(arena, held_monitor_fields, json_object_array_get_idx(holds, i), held);
		if ((size_t)held->frame >= thread->frames.count)
			held->frame = -1;
	}
}

static struct tid_list read_tids(struct arena *arena, json_object *array)
{
	struct tid_list tids = {arena_alloc(arena, length_of(array), sizeof(pid_t))};
	uint64_t tid;
	for (size_t i = 0; i < length_of(array); i++)
		if (read_number(json_object_array_get_idx(array, i), INT_MAX, &tid))
			tids.items[tids.count++] = (pid_t)tid;
	return tids;
}

static struct crash *read_crash(struct reader *reader, json_object *finding)
{
	struct arena *arena = &reader->report->arena;
	struct crash *crash = ARENA_NEW(arena, struct crash);
	read_record(arena, crash_fields, finding, crash);
	crash->frame = read_frame(reader, json_object_object_get(finding, "frame"));
	crash->java_frame = read_frame(reader, json_object_object_get(finding, "java_frame"));

	json_object *registers = member(finding, "registers", json_type_object);
	if (!registers)
		return crash;
	crash->registers.items =
		arena_alloc(arena, json_object_object_length(registers), sizeof(*crash->registers.items));
	json_object_object_foreach (registers, name, value) {
		struct named_register named = {utf8_repair_string(arena, name)};
		if (read_address(value, &named.value))
			crash->registers.items[crash->registers.count++] = named;
	}
	return crash;
}

static void read_finding(struct reader *reader, json_object *object)
{
	struct report *report = reader->report;
	struct finding finding = {0};
	if (!read_record(&report->arena, finding_fields, object, &finding)) {
		report_warn_partial(report,
		                    "a finding of a kind that only a newer jhang knows is left out: %s",
		                    finding.summary ?: "it has no summary");
		return;
	}
	finding.threads = read_tids(&report->arena, member(object, "threads", json_type_array));
	finding.blocked = read_tids(&report->arena, member(object, "blocked", json_type_array));
	if (finding.kind == FINDING_CRASH)
		finding.crash = read_crash(reader, object);
	VECTOR_ADD(&report->findings, finding);
}

static void read_head(struct reader *reader, json_object *head)
{
	struct report *report = reader->report;
	json_object *capture = member(head, "capture", json_type_object);
	read_record(&report->arena, report_fields, head, report);
	read_record(&report->arena, process_fields, member(head, "process", json_type_object),
	            &report->process);
	read_record(&report->arena, capture_fields, capture, &report->capture);

	json_object *warnings = member(capture, "warnings", json_type_array);
	for (size_t i = 0; i < length_of(warnings); i++) {
		const char *warning = keep_string(&report->arena, json_object_array_get_idx(warnings, i));
		if (warning)
			VECTOR_ADD(&report->capture.warnings, warning);
	}
	json_object *findings = member(head, "findings", json_type_array);
	for (size_t i = 0; i < length_of(findings); i++)
		read_finding(reader, json_object_array_get_idx(findings, i));
}

/* json-c parses each value, but the outer object and the array of threads are stepped through here: a tree of
 * 10,000 threads would take gigabytes, and a report that was cut short would give nothing. */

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
		read_thread(reader, thread);
	} while (take(reader, ','));
	return take(reader, ']');
}

static bool take_member(struct reader *reader, json_object *head)
{
	_cleanup_(json_object_putp) json_object *key = NULL, *value = NULL;
	if (!take_value(reader, &key) || !raw_string(key) || !take(reader, ':'))
		return false;
	if (streq(raw_string(key), "threads") && take(reader, '['))
		return take_threads(reader);
	return take_value(reader, &value) &&
	       json_object_object_add(head, raw_string(key), TAKE_PTR(value)) == 0;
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
	bool whole = take_report(reader, head), cut_short = !whole && reader->at == reader->end;

	int64_t schema = json_object_get_int64(member(head, "schema", json_type_int));
	if (schema > REPORT_SCHEMA)
		return error_set(
			error, -EPROTONOSUPPORT,
			"the report has schema %jd, and this jhang reads only schema %d: upgrade jhang",
			(intmax_t)schema, REPORT_SCHEMA);
	bool usable = schema == REPORT_SCHEMA && member(head, "findings", json_type_array);
	if (!whole && !(cut_short && usable))
		return error_set(error, -EBADMSG, "the JSON %s byte %zu: save the report again",
		                 cut_short ? "is cut short after" : "is malformed at",
		                 (size_t)(reader->at - start));
	if (!usable)
		return error_set(
			error, -EBADMSG,
			"this JSON has no \"schema\" or \"findings\", so it is not from 'jhang --format=json'");

	read_head(reader, head);
	if (cut_short)
		report_warn_partial(reader->report, "the JSON report is cut short after %zu threads",
		                    reader->report->threads.count);
	return 0;
}

int report_from_json(const char *text, size_t size, struct report **ret, size_t *ret_used,
                     struct error *error)
{
	_cleanup_(report_freep) struct report *report = report_new();
	_cleanup_(json_tokener_freep) json_tokener *tokener = json_tokener_new();
	if (!tokener)
		out_of_memory();
	struct reader reader = {.at = text, .end = text + size, .tokener = tokener, .report = report};
	int r = read_report(&reader, error);
	map_done(&reader.frames);
	if (r < 0)
		return r;
	if (ret_used)
		*ret_used = reader.at - text;
	*ret = TAKE_PTR(report);
	return 0;
}
