/* JSON lines that are newest first, as journalctl -r and log viewers give them. */
#include <ctype.h>

#include "base/text.h"
#include "postmortem/unwrap/wrappings.h"

/* Where the digits of its time start. NULL for a line that is no logger's record. */
static const char *find_time(const char *line, const char *end)
{
	if (*line != '{' || starts_with(line, "{\"schema\""))
		return NULL;
	const char *const *keys =
		STRINGS("\"__REALTIME_TIMESTAMP\"", "\"@timestamp\"", "\"timestamp\"", "\"time\"");
	for (; *keys; keys++) {
		const char *at = memmem(line, end - line, *keys, strlen(*keys));
		if (!at)
			continue;
		at += strlen(*keys);
		at += strspn(at, " :\"");
		return isdigit((unsigned char)*at) ? at : NULL;
	}
	return NULL;
}

/* Fractions may lack their last zeros. */
static int compare_times(const char *a, const char *b)
{
	for (; *a == *b && *a && !strchr("\",}\n", *a); a++)
		b++;
	if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b))
		return *a - *b;
	return (isdigit((unsigned char)*a) || *a == '.') - (isdigit((unsigned char)*b) || *b == '.');
}

static bool is_newest_first(const char *text, const char *text_end)
{
	bool goes_back = false;
	for (const char *line = text, *previous = NULL, *end; line < text_end; line = end + 1) {
		end = strchrnul(line, '\n');
		const char *time = find_time(line, end);
		int order = time && previous ? compare_times(time, previous) : 0;
		if (!time || order > 0)
			return false;
		goes_back |= order < 0;
		previous = time;
	}
	return goes_back;
}

static void reverse(char *start, char *end)
{
	while (end - start > 1) {
		char first = *start;
		*start++ = *--end;
		*end = first;
	}
}

void put_oldest_record_first(char *text, size_t size)
{
	while (size && isspace((unsigned char)text[size - 1]))
		size--;
	if (!is_newest_first(text, text + size))
		return;
	reverse(text, text + size);
	for (char *line = text, *end; line < text + size; line = end + 1) {
		end = memchr(line, '\n', text + size - line) ?: text + size;
		reverse(line, end);
	}
}
