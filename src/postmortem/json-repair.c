#include "postmortem/json-repair.h"

#include "base/alloc.h"

#define DEPTH_MAX 16

static const char *end_of_string(const char *at)
{
	for (at++; *at && *at != '"'; at++)
		at += *at == '\\' && at[1];
	return *at ? at : at - 1;
}

char *json_close_cut_text(const char *text)
{
	/* The brackets still to come fill the array from its end. */
	char closers[DEPTH_MAX + 1] = "", closers_at_cut[DEPTH_MAX + 1] = "";
	size_t next = DEPTH_MAX;
	const char *cut = NULL;
	for (const char *at = text; *at; at++) {
		if (*at == '"') {
			at = end_of_string(at);
		} else if (*at == '{' || *at == '[') {
			if (!next)
				return NULL;
			closers[--next] = *at == '{' ? '}' : ']';
		} else if (*at == '}' || *at == ']') {
			if (*at != closers[next] || ++next == DEPTH_MAX)
				return NULL;
			if (*at == '}') {
				cut = at + 1;
				memcpy(closers_at_cut, closers + next, sizeof(closers) - next);
			}
		}
	}
	return cut ? xasprintf("%.*s%s", (int)(cut - text), text, closers_at_cut) : NULL;
}
