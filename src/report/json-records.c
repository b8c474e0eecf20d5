#include "report/json-records.h"

#include <limits.h>
#include <time.h>

#include "base/hash.h"
#include "base/text.h"
#include "base/timespan.h"
#include "base/utf8.h"
#include "model/origin.h"
#include "report/shared-stacks.h"

/* Each of these takes a value of any type, or NULL, and treats the wrong type as absent. */

static const char *keep_string(struct arena *arena, json_object *value)
{
	return json_string(value) ? utf8_repair(arena, json_string(value), json_object_get_string_len(value))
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

/* 0 for anything but a tid. */
static pid_t read_tid(json_object *value)
{
	int64_t number = json_object_is_type(value, json_type_int) ? json_object_get_int64(value) : 0;
	return number >= -INT_MAX && number <= INT_MAX ? (pid_t)number : 0;
}

static bool read_address(json_object *value, uint64_t *ret)
{
	return parse_u64(starts_with(json_string(value), "0x"), 16, ret) >= 0;
}

static uint64_t read_time(json_object *value)
{
	struct tm parts = {0};
	const char *rest = strptime(json_string(value) ?: "", "%Y-%m-%dT%H:%M:%S", &parts);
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
	case FIELD_TID:
		*(pid_t *)target = read_tid(value);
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
		int known = value_of(field->names, json_string(value));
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

static const struct frame *read_frame(struct record_reader *reader, json_object *object)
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
	if (!json_member(object, "origin", json_type_string))
		frame->origin = frame->kind == FRAME_JAVA ? java_origin(frame->function)
		                                          : module_origin(frame->module);

	known = ARENA_NEW(&reader->frames.arena, struct known_frame);
	*known = (struct known_frame){arena_strdup(&reader->frames.arena, text), frame};
	map_put(&reader->frames, hash, known);
	return frame;
}

static struct tid_list read_tids(struct arena *arena, json_object *array)
{
	struct tid_list tids = {arena_alloc(arena, json_length(array), sizeof(pid_t))};
	for (size_t i = 0; i < json_length(array); i++) {
		json_object *value = json_object_array_get_idx(array, i);
		/* A crash log may give no tid, which is stored as 0. */
		if (json_object_is_type(value, json_type_int) &&
		    read_tid(value) == json_object_get_int64(value))
			tids.items[tids.count++] = read_tid(value);
	}
	return tids;
}

static const struct wait *read_wait(struct report *report, json_object *object)
{
	if (!object)
		return NULL;
	struct wait *wait = ARENA_NEW(&report->arena, struct wait);
	if (!read_record(&report->arena, wait_fields, object, wait)) {
		report_warn(report,
		            "waits of the unknown kind '%.60s' are left out: a newer jhang may know it",
		            json_string(json_object_object_get(object, "kind")) ?: "");
		return NULL;
	}
	if (wait->owner && wait->owner_state == OWNER_UNKNOWN)
		wait->owner_state = OWNER_THREAD;
	wait->owners = read_tids(&report->arena, json_member(object, "owners", json_type_array));
	return wait;
}

void records_read_thread(struct record_reader *reader, json_object *object)
{
	if (!json_object_is_type(object, json_type_object))
		return;
	struct arena *arena = &reader->report->arena;
	struct thread *thread = VECTOR_ADD(&reader->report->threads, (struct thread){0});
	read_record(arena, thread_fields, object, thread);
	thread->wait = read_wait(reader->report, json_member(object, "wait", json_type_object));
	thread->same_wait = thread->same_stack_as && !json_object_object_get_ex(object, "wait", NULL);

	json_object *frames = json_member(object, "frames", json_type_array);
	thread->frames.items = arena_alloc(arena, json_length(frames), sizeof(*thread->frames.items));
	for (size_t i = 0; i < json_length(frames); i++) {
		const struct frame *frame = read_frame(reader, json_object_array_get_idx(frames, i));
		if (frame)
			thread->frames.items[thread->frames.count++] = frame;
	}

	json_object *holds = json_member(object, "holds", json_type_array);
	thread->holds.items = arena_alloc(arena, json_length(holds), sizeof(*thread->holds.items));
	for (size_t i = 0; i < json_length(holds); i++) {
		struct held_monitor *held = &thread->holds.items[thread->holds.count++];
		read_record(arena, held_monitor_fields, json_object_array_get_idx(holds, i), held);
	}
}

static void forget_unknown_frames(struct report *report)
{
	FOREACH (thread, report->threads)
		FOREACH (held, thread->holds)
			if ((size_t)held->frame >= thread->frames.count)
				held->frame = -1;
}

static struct crash *read_crash(struct record_reader *reader, json_object *finding)
{
	struct arena *arena = &reader->report->arena;
	struct crash *crash = ARENA_NEW(arena, struct crash);
	read_record(arena, crash_fields, finding, crash);
	crash->frame = read_frame(reader, json_object_object_get(finding, "frame"));
	crash->java_frame = read_frame(reader, json_object_object_get(finding, "java_frame"));

	json_object *registers = json_member(finding, "registers", json_type_object);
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

static void read_leads(struct arena *arena, json_object *leads, struct finding *finding)
{
	finding->leads.items = arena_alloc(arena, json_length(leads), sizeof(*finding->leads.items));
	for (size_t i = 0; i < json_length(leads); i++) {
		json_object *object = json_object_array_get_idx(leads, i);
		struct lead *lead = &finding->leads.items[finding->leads.count++];
		read_record(arena, lead_fields, object, lead);
		lead->threads = read_tids(arena, json_member(object, "threads", json_type_array));
	}
}

static void read_finding(struct record_reader *reader, json_object *object)
{
	struct report *report = reader->report;
	struct finding finding = {0};
	if (!read_record(&report->arena, finding_fields, object, &finding)) {
		report_warn_partial(report,
		                    "a finding of a kind that only a newer jhang knows is left out: %s",
		                    finding.summary ?: "it has no summary");
		return;
	}
	finding.threads = read_tids(&report->arena, json_member(object, "threads", json_type_array));
	finding.blocked = read_tids(&report->arena, json_member(object, "blocked", json_type_array));
	read_leads(&report->arena, json_member(object, "leads", json_type_array), &finding);
	if (finding.kind == FINDING_CRASH)
		finding.crash = read_crash(reader, object);
	VECTOR_ADD(&report->findings, finding);
}

static void read_note(struct report *report, json_object *object)
{
	struct note note = {0};
	if (!read_record(&report->arena, note_fields, object, &note)) {
		report_warn(report, "a note of a kind that only a newer jhang knows: %s",
		            note.summary ?: "it has no summary");
		return;
	}
	note.threads = read_tids(&report->arena, json_member(object, "threads", json_type_array));
	VECTOR_ADD(&report->notes, note);
}

static void read_pools(struct report *report, json_object *pools)
{
	report->pools.items = arena_alloc(&report->arena, json_length(pools), sizeof(*report->pools.items));
	for (size_t i = 0; i < json_length(pools); i++) {
		struct pool_figures pool = {0};
		if (read_record(&report->arena, pool_fields, json_object_array_get_idx(pools, i), &pool))
			report->pools.items[report->pools.count++] = pool;
	}
}

void records_read_rest(struct record_reader *reader, json_object *head)
{
	struct report *report = reader->report;
	json_object *capture = json_member(head, "capture", json_type_object);
	read_record(&report->arena, report_fields, head, report);
	read_record(&report->arena, process_fields, json_member(head, "process", json_type_object),
	            &report->process);
	read_record(&report->arena, capture_fields, capture, &report->capture);
	json_object *oom = json_member(head, "oom", json_type_object);
	if (oom) {
		report->oom = ARENA_NEW(&report->arena, struct oom);
		read_record(&report->arena, oom_fields, oom, report->oom);
	}
	json_object *recovered = json_member(head, "recovered", json_type_object);
	if (recovered) {
		report->recovered = ARENA_NEW(&report->arena, struct recovered);
		read_record(&report->arena, recovered_fields, recovered, report->recovered);
	}

	json_object *warnings = json_member(capture, "warnings", json_type_array);
	for (size_t i = 0; i < json_length(warnings); i++) {
		const char *warning = keep_string(&report->arena, json_object_array_get_idx(warnings, i));
		if (warning)
			VECTOR_ADD(&report->capture.warnings, warning);
	}
	json_object *findings = json_member(head, "findings", json_type_array);
	for (size_t i = 0; i < json_length(findings); i++)
		read_finding(reader, json_object_array_get_idx(findings, i));
	json_object *notes = json_member(head, "notes", json_type_array);
	for (size_t i = 0; i < json_length(notes); i++)
		read_note(report, json_object_array_get_idx(notes, i));
	read_pools(report, json_member(head, "pools", json_type_array));
	report_expand_shared_stacks(report);
	forget_unknown_frames(report);
}
