#include "report/json-repair.h"

#include "base/alloc.h"

#define DEPTH_MAX 16

/* The closing quote, or a place at or past `end`. */
static size_t end_of_string(const char *text, size_t at, size_t end)
{
	for (at++; at < end && text[at] != '"'; at++)
		at += text[at] == '\\';
	return at;
}

char *json_close_cut_text(const char *text, size_t size)
{
	/* The brackets still to come fill the array from its end. */
	char closers[DEPTH_MAX + 1] = "", closers_at_cut[DEPTH_MAX + 1] = "";
	size_t next = DEPTH_MAX;
	size_t cut = 0;
	for (size_t at = 0; at < size; at++) {
		char c = text[at];
		if (c == '"') {
			at = end_of_string(text, at, size);
		} else if (c == '{' || c == '[') {
			if (!next)
				return NULL;
			closers[--next] = c == '{' ? '}' : ']';
		} else if (c == '}' || c == ']') {
			if (c != closers[next] || ++next == DEPTH_MAX)
				return NULL;
			if (c == '}' || next == DEPTH_MAX - 1) {
				cut = at + 1;
				memcpy(closers_at_cut, closers + next, sizeof(closers) - next);
			}
		}
	}
	return cut ? xasprintf("%.*s%s", (int)cut, text, closers_at_cut) : NULL;
}
