/* Logs with a record for each line: JSON, as Docker, journalctl and loggers write it, and CRI's. */
#include <ctype.h>

#include "base/alloc.h"
#include "base/json.h"
#include "base/text.h"
#include "postmortem/unwrap/wrappings.h"

/* json-c's tree takes far more room than the text, and an object with more members is a document. */
#define RECORD_MEMBERS_MAX (64 * KIB)
/* Docker splits a line into pieces of this size. */
#define DOCKER_PIECE_SIZE (16 * KIB)

/* The first pieces of a line that was split. */
struct pieces {
	char *text;
	size_t size, capacity;
};

struct unwrapper {
	char *out;
	json_tokener *tokener;
	struct pieces pieces[2]; /* the other stream's lines may come between those of one */
	bool keeps_newlines;     /* as Docker does, so that "log" without one is a piece */
};

struct message {
	const char *text;
	size_t size;
	bool on_stderr, is_piece;
};

static void put(struct unwrapper *unwrapper, const char *text, size_t size)
{
	if (size && text != unwrapper->out)
		memmove(unwrapper->out, text, size);
	unwrapper->out += size;
}

static void put_message(struct unwrapper *unwrapper, struct message message)
{
	struct pieces *pieces = &unwrapper->pieces[message.on_stderr];
	if (!pieces->text || pieces->size + message.size >= pieces->capacity) {
		pieces->capacity = 2 * (pieces->size + message.size) + 1;
		pieces->text = xreallocarray(pieces->text, pieces->capacity, 1);
	}
	for (size_t i = 0; i < message.size; i++)
		pieces->text[pieces->size++] = message.text[i] ?: ' ';
	if (message.is_piece)
		return;
	if (!pieces->size || pieces->text[pieces->size - 1] != '\n')
		pieces->text[pieces->size++] = '\n';
	put(unwrapper, pieces->text, TAKE(pieces->size, 0));
}

/* "2026-12-25T09:30:00.123456789Z stdout F text", with P for a piece */
static bool put_cri_record(struct unwrapper *unwrapper, const char *line, const char *end)
{
	if (!isdigit((unsigned char)*line))
		return false;
	const char *stream = line + strspn(line, "0123456789-+:.TZ");
	const char *on_stderr = starts_with(stream, " stderr ");
	const char *tag = on_stderr ?: starts_with(stream, " stdout ");
	if (!tag || (*tag != 'F' && *tag != 'P') || !strchr(" \r\n", tag[1]))
		return false;
	const char *text = tag + 1 + (tag[1] == ' ');
	while (end > text && (end[-1] == '\n' || end[-1] == '\r'))
		end--;
	put_message(unwrapper, (struct message){text, end - text, on_stderr != NULL, *tag == 'P'});
	return true;
}

/* Where the object ends, or the line at which it turns out to be broken. It may have several lines if it is
 * pretty-printed. json-c cannot be asked, since it would build the tree. */
static const char *find_end_of_object(const char *at, size_t *ret_members)
{
	bool is_pretty = at[1] == '\n' || at[1] == '\r', in_string = false;
	for (size_t depth = 0; *at; at++) {
		if (*at == '\n' && (in_string || !is_pretty || !strchr(" \t}", at[1])))
			break;
		if (*at == '\\' && (at[1] == '"' || at[1] == '\\'))
			at++;
		else if (*at == '"')
			in_string = !in_string;
		else if (in_string)
			continue;
		else if (*at == '{')
			depth++;
		else if (*at == '}' && --depth == 0)
			return at + 1;
		*ret_members += !in_string && (*at == ',' || *at == '{' || *at == '[');
	}
	return at;
}

static const char *string_member(json_object *record, const char *key)
{
	return json_string(json_object_object_get(record, key));
}

static json_object *find_message(json_object *record)
{
	static const char *const keys[] = {"MESSAGE", "log", "message", "msg", "textPayload", "@message"};
	for (size_t i = 0; i < ELEMENTS(keys); i++)
		if (string_member(record, keys[i]))
			return json_object_object_get(record, keys[i]);
	return NULL;
}

static bool is_piece(const struct unwrapper *unwrapper, json_object *record)
{
	const char *log = string_member(record, "log");
	if (log && !ends_with(log, "\n"))
		return unwrapper->keeps_newlines || streq(string_member(record, "logtag"), "P") ||
		       (strlen(log) == DOCKER_PIECE_SIZE && string_member(record, "stream"));
	return streq(string_member(record, "CONTAINER_PARTIAL_MESSAGE"), "true")
	               ? !streq(string_member(record, "CONTAINER_PARTIAL_LAST"), "true")
	               : streq(string_member(record, "_LINE_BREAK"), "line-max");
}

static bool put_json_message(struct unwrapper *unwrapper, json_object *record)
{
	if (json_object_object_get(record, "schema"))
		return false;
	struct message message = {.on_stderr = streq(string_member(record, "stream"), "stderr"),
	                          .is_piece = is_piece(unwrapper, record)};
	json_object *string = find_message(record), *numbers = json_object_object_get(record, "MESSAGE");
	_cleanup_(freep) char *bytes = NULL;
	if (string) {
		message.text = json_object_get_string(string);
		message.size = json_object_get_string_len(string);
	} else if (json_object_is_type(numbers, json_type_array)) {
		/* So journalctl gives a message that has colour codes or is not UTF-8. */
		message.size = json_object_array_length(numbers);
		message.text = bytes = xcalloc(message.size + 1, 1);
		for (size_t i = 0; i < message.size; i++)
			bytes[i] = (char)json_object_get_int(json_object_array_get_idx(numbers, i));
	} else {
		return false;
	}
	put_message(unwrapper, message);
	return true;
}

static bool put_json_record(struct unwrapper *unwrapper, const char *start, const char *end)
{
	unwrapper->tokener = unwrapper->tokener ?: json_tokener_new();
	if (!unwrapper->tokener)
		out_of_memory();
	json_tokener_reset(unwrapper->tokener);
	json_object *record = json_tokener_parse_ex(unwrapper->tokener, start, (int)(end - start));
	bool had_message = record && put_json_message(unwrapper, record);
	json_object_put(record);
	return had_message;
}

static const char *next_line(const char *at)
{
	at = strchrnul(at, '\n');
	return at + (*at == '\n');
}

/* Returns where the next one starts. */
static const char *put_record_or_line(struct unwrapper *unwrapper, const char *line)
{
	const char *next = next_line(line);
	if (*line == '{') {
		size_t members = 0;
		const char *end = find_end_of_object(line, &members);
		next = next_line(end);
		if (members <= RECORD_MEMBERS_MAX && end + strspn(end, " \r\n") >= next &&
		    put_json_record(unwrapper, line, end))
			return next;
	} else if (put_cri_record(unwrapper, line, next)) {
		return next;
	}
	put(unwrapper, line, next - line);
	return next;
}

size_t unwrap_log_records(char *text, size_t size)
{
	struct unwrapper unwrapper = {
		.out = text,
		.keeps_newlines =
			contains_any(strchr(text, '{'), STRINGS("\\n\",\"stream\"", "\\n\", \"stream\"")),
	};
	for (const char *line = text; line < text + size;)
		line = put_record_or_line(&unwrapper, line);
	for (size_t i = 0; i < ELEMENTS(unwrapper.pieces); i++) {
		if (unwrapper.pieces[i].size)
			put_message(&unwrapper, (struct message){.on_stderr = i});
		free(unwrapper.pieces[i].text);
	}
	if (unwrapper.tokener)
		json_tokener_free(unwrapper.tokener);
	*unwrapper.out = '\0';
	return unwrapper.out - text;
}
