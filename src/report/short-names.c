#include "report/short-names.h"

#include "base/text.h"

#define NAME_LENGTH_FINE 60

/* Replaces what lies between each outermost pair of brackets with dots. Returns the name itself if they do
 * not pair up. */
static const char *collapse(struct arena *arena, const char *name, char open, char close)
{
	char *result = arena_alloc(arena, strlen(name) + 1, 1), *out = result;
	const char *opened = NULL;
	size_t depth = 0;
	for (const char *at = name; *at; at++) {
		const char *symbol = depth ? NULL : starts_with(at, "operator");
		if (symbol) {
			symbol += strspn(symbol, "<>=-");
			out = mempcpy(out, at, symbol - at);
			at = symbol - 1;
		} else if (*at == open && depth++ == 0) {
			opened = at;
		} else if (*at == close && depth == 0) {
			return name;
		} else if (*at == close && --depth == 0) {
			bool keep = at - opened < 5 || starts_with(opened, "(anonymous namespace)");
			out = keep ? mempcpy(out, opened, at + 1 - opened)
			           : mempcpy(out, (char[]){open, '.', '.', '.', close}, 5);
		} else if (depth == 0) {
			*out++ = *at;
		}
	}
	return depth ? name : result;
}

const char *shorten_function(struct arena *arena, const char *name)
{
	if (strlen(name) > NAME_LENGTH_FINE)
		name = collapse(arena, name, '<', '>');
	if (strlen(name) > NAME_LENGTH_FINE)
		name = collapse(arena, name, '(', ')');
	return name;
}
