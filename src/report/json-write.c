#include "report/json-write.h"

#include <inttypes.h>
#include <time.h>

#include "base/timespan.h"
#include "base/utf8.h"
#include "report/formats.h"

static json_object *checked(json_object *value)
{
	if (!value)
		out_of_memory();
	return value;
}

/* The key must outlive the object. */
static json_object *add(json_object *object, const char *key, json_object *value)
{
	if (json_object_object_add_ex(object, key, value, JSON_C_OBJECT_KEY_IS_CONSTANT) < 0)
		out_of_memory();
	return value;
}

static void append(json_object *array, json_object *value)
{
	if (json_object_array_add(array, checked(value)) < 0)
		out_of_memory();
}

static json_object *new_string(const char *text)
{
	return text ? checked(json_object_new_string(text)) : NULL;
}

static json_object *new_address(uint64_t address)
{
	char text[24];
	snprintf(text, sizeof(text), "0x%" PRIx64, address);
	return new_string(text);
}

static json_object *new_time(uint64_t time_us)
{
	char text[48];
	struct tm parts;
	size_t length = strftime(text, sizeof(text), "%FT%T", gmtime_r(&(time_t){time_us / SEC}, &parts));
	snprintf(text + length, sizeof(text) - length, ".%03uZ", (unsigned)(time_us % SEC / MSEC));
	return new_string(text);
}

/* NULL for a value that is unknown or can go without saying. */
static json_object *field_value(const struct field *field, const char *record)
{
	const void *member = record + field->offset;
	const int *small = member;
	const uint64_t *large = member;
	switch (field->type) {
	case FIELD_STRING:
		return new_string(*(const char *const *)member);
	case FIELD_BOOL:
		return *(const bool *)member || field->always ? json_object_new_boolean(*(const bool *)member)
		                                              : NULL;
	case FIELD_INT:
	case FIELD_TID:
		return *small || field->always ? json_object_new_int(*small) : NULL;
	case FIELD_INDEX:
		return *small != -1 ? json_object_new_int64((unsigned)*small) : NULL;
	case FIELD_U64:
		return *large || field->always ? json_object_new_uint64(*large) : NULL;
	case FIELD_ADDRESS:
		return (field->flag_offset ? record[field->flag_offset] : *large != 0) ? new_address(*large)
		                                                                       : NULL;
	case FIELD_TIME:
		return *large ? new_time(*large) : NULL;
	case FIELD_ENUM:
		return new_string(name_of(field->names, *small));
	}
	return NULL;
}

static json_object *add_fields(json_object *object, const struct field *fields, const void *record)
{
	for (const struct field *field = fields; field->key; field++) {
		json_object *value = field_value(field, record);
		if (value || field->always)
			add(object, field->key, value);
	}
	return object;
}

json_object *json_from_record(const struct field *fields, const void *record)
{
	return record ? add_fields(checked(json_object_new_object()), fields, record) : NULL;
}

static json_object *add_array(json_object *object, const char *key)
{
	return add(object, key, checked(json_object_new_array()));
}

void json_add_strings(json_object *object, const char *key, const char *const *strings, size_t count)
{
	json_object *array = add_array(object, key);
	for (size_t i = 0; i < count; i++)
		append(array, new_string(strings[i]));
}

static void add_tids(json_object *object, const char *key, const struct tid_list *tids)
{
	json_object *array = add_array(object, key);
	FOREACH (tid, *tids)
		append(array, json_object_new_int(*tid));
}

static void add_leads(json_object *object, const struct finding *finding)
{
	json_object *leads = finding->leads.count ? add_array(object, "leads") : NULL;
	FOREACH (lead, finding->leads) {
		json_object *each = json_from_record(lead_fields, lead);
		add_tids(each, "threads", &lead->threads);
		append(leads, each);
	}
}

static void add_crash(json_object *object, const struct crash *crash)
{
	add_fields(object, crash_fields, crash);
	add(object, "frame", json_from_record(frame_fields, crash->frame));
	if (crash->java_frame)
		add(object, "java_frame", json_from_record(frame_fields, crash->java_frame));
	json_object *registers = add(object, "registers", checked(json_object_new_object()));
	FOREACH (named, crash->registers)
		add(registers, named->name, new_address(named->value));
}

/* Everything but the threads. */
static json_object *new_head(const struct report *report)
{
	json_object *head = checked(json_object_new_object());
	add(head, "schema", json_object_new_int(REPORT_SCHEMA));
	add_fields(head, report_fields, report);
	add(head, "process", json_from_record(process_fields, &report->process));

	if (report->recovered) {
		add(head, "recovered", json_from_record(recovered_fields, report->recovered));
	} else {
		json_object *capture =
			add(head, "capture", json_from_record(capture_fields, &report->capture));
		json_add_strings(capture, "warnings", report->capture.warnings.items,
		                 report->capture.warnings.count);
	}

	if (report->oom)
		add(head, "oom", json_from_record(oom_fields, report->oom));

	json_object *findings = add_array(head, "findings");
	FOREACH (finding, report->findings) {
		json_object *object = json_from_record(finding_fields, finding);
		add_tids(object, "threads", &finding->threads);
		add_tids(object, "blocked", &finding->blocked);
		add_leads(object, finding);
		if (finding->crash)
			add_crash(object, finding->crash);
		append(findings, object);
	}

	json_object *notes = add_array(head, "notes");
	FOREACH (note, report->notes) {
		json_object *object = json_from_record(note_fields, note);
		add_tids(object, "threads", &note->threads);
		append(notes, object);
	}

	json_object *pools = report->pools.count ? add_array(head, "pools") : NULL;
	FOREACH (pool, report->pools)
		append(pools, json_from_record(pool_fields, pool));
	return head;
}

/* json-c passes on whatever is not a C0 control. The rest can only occur inside strings, so it is safe to
 * escape it in the finished text. */
static void write_escaped(const char *text, size_t length, FILE *out)
{
	for (const char *end = text + length; text < end;) {
		const char *plain = text;
		while (text < end && (uint8_t)*text < 0x7f)
			text++;
		fwrite(plain, 1, text - plain, out);
		if (text == end)
			break;

		uint32_t c;
		size_t size = utf8_decode(text, end - text, &c);
		if (c != UTF8_REPLACEMENT && size <= 4 && !unicode_is_unprintable(c))
			fwrite(text, 1, size, out);
		else if (c < 0x10000)
			fprintf(out, "\\u%04x", c);
		else
			fprintf(out, "\\u%04x\\u%04x", 0xd800 + ((c - 0x10000) >> 10), 0xdc00 + (c & 0x3ff));
		text += size;
	}
}

/* `cut` leaves the last bytes off, so that an object can be continued. */
static void write_value(json_object *value, size_t cut, FILE *out)
{
	size_t length;
	const char *text = json_object_to_json_string_length(
		value, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE, &length);
	if (!text)
		out_of_memory();
	write_escaped(text, length - cut, out);
}

void json_write(json_object *value, FILE *out)
{
	write_value(value, 0, out);
}

/* Thousands of threads share a few frames, so each frame's text is made once. */
static const char *frame_text(struct map *known, const struct frame *frame)
{
	char *text = map_get(known, (uintptr_t)frame);
	if (text)
		return text;

	_cleanup_(json_object_putp) json_object *object = json_from_record(frame_fields, frame);
	_cleanup_(freep) char *buffer = NULL;
	size_t size;
	FILE *out = open_memstream(&buffer, &size);
	if (!out)
		out_of_memory();
	json_write(object, out);
	if (fclose(out) != 0)
		out_of_memory();
	text = arena_strndup(&known->arena, buffer, size);
	map_put(known, (uintptr_t)frame, text);
	return text;
}

static void add_wait(json_object *thread, const struct wait *wait)
{
	json_object *object = add(thread, "wait", json_from_record(wait_fields, wait));
	if (wait && wait->owners.count)
		add_tids(object, "owners", &wait->owners);
}

static void write_thread(const struct thread *thread, struct map *known_frames, FILE *out)
{
	_cleanup_(json_object_putp) json_object *object =
		json_from_record(thread->same_wait ? bare_thread_fields : thread_fields, thread);
	if (!thread->same_wait)
		add_wait(object, thread->wait);
	json_object *holds = thread->holds.count ? add_array(object, "holds") : NULL;
	FOREACH (held, thread->holds)
		append(holds, json_from_record(held_monitor_fields, held));

	write_value(object, 1, out);
	fputs(",\"frames\":[", out);
	FOREACH (frame, thread->frames) {
		if (frame != thread->frames.items)
			fputc(',', out);
		fputs(frame_text(known_frames, *frame), out);
	}
	fputs("]}", out);
}

/* Threads are streamed: a tree of them all would be many times the size of the report. */
void render_json(const struct report *report, const struct render_options *options, FILE *out)
{
	_cleanup_(json_object_putp) json_object *head = new_head(report);
	_cleanup_(map_done) struct map known_frames = {0};
	write_value(head, 1, out);
	fputs(",\"threads\":[", out);
	const char *separator = "";
	FOREACH (thread, report->threads)
		if (render_selects(thread, options)) {
			fputs(TAKE(separator, ","), out);
			write_thread(thread, &known_frames, out);
		}
	fputs("]}\n", out);
}

static ssize_t count_bytes(void *total, const char *data, size_t size)
{
	*(size_t *)total += size;
	return (ssize_t)size;
}

static FILE *open_counter(size_t *total)
{
	FILE *out = fopencookie(total, "w", (cookie_io_functions_t){.write = count_bytes});
	if (!out)
		out_of_memory();
	return out;
}

size_t json_head_size(const struct report *report)
{
	struct report head = *report;
	head.threads.count = 0;
	size_t size = 0;
	FILE *out = open_counter(&size);
	render_json(&head, &(struct render_options){0}, out);
	fclose(out);
	return size;
}

size_t json_thread_size(const struct thread *thread, struct map *known_frames)
{
	size_t size = strlen(",");
	FILE *out = open_counter(&size);
	write_thread(thread, known_frames, out);
	fclose(out);
	return size;
}
