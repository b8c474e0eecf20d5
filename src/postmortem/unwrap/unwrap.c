#include "postmortem/unwrap/unwrap.h"

#include "base/text.h"
#include "postmortem/unwrap/wrappings.h"

/* A logger's JSON stands in a container's log, which was pasted into a page. */
#define LAYERS_MAX 3

/* The strings in these are a target's own, and may hold anything. */
static bool is_or_holds_json(const char *text)
{
	const char *first = text + strspn(text, "[ \t\r\n");
	return (*first == '{' && first[1 + strspn(first + 1, " \t\r\n")] == '"') ||
	       contains(text, "{\"schema\":");
}

size_t text_unwrap(char *text, size_t size)
{
	put_oldest_record_first(text, size);
	for (int layer = 0; layer < LAYERS_MAX; layer++) {
		size_t before = size;
		size = unwrap_log_records(text, size);
		if (!is_or_holds_json(text))
			size = unwrap_html(text, unwrap_quoted_printable(text, size));
		if (size == before)
			break;
	}
	return size;
}
