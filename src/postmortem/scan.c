#include "postmortem/scan.h"

#include <ctype.h>

#include "base/text.h"
#include "base/utf8.h"

const char *skip_spaces(const char *text)
{
	return text ? text + strspn(text, " ") : NULL;
}

const char *scan_literal(const char *text, const char *literal)
{
	return starts_with(skip_spaces(text), literal);
}

const char *scan_past(const char *text, const char *part)
{
	const char *found = text ? strstr(text, part) : NULL;
	return found ? found + strlen(part) : NULL;
}

const char *scan_past_last(const char *text, const char *part)
{
	const char *last = NULL;
	while ((text = scan_past(text, part)))
		last = text;
	return last;
}

static const char *scan_number(const char *text, int base, uint64_t *ret)
{
	text = skip_spaces(text);
	if (!text || !isxdigit((unsigned char)*text))
		return NULL;
	char *end;
	errno = 0;
	uint64_t value = strtoull(text, &end, base);
	if (errno || end == text)
		return NULL;
	*ret = value;
	return end;
}

const char *scan_hex(const char *text, uint64_t *ret)
{
	return scan_number(text, 16, ret);
}

const char *scan_decimal(const char *text, uint64_t *ret)
{
	return scan_number(text, 10, ret);
}

const char *scan_id(const char *text, pid_t *ret)
{
	uint64_t value;
	text = scan_decimal(text, &value);
	if (!text || value > INT32_MAX)
		return NULL;
	*ret = (pid_t)value;
	return text;
}

char *copy_span(struct arena *arena, const char *start, const char *end)
{
	start = skip_spaces(start);
	if (!start || !end)
		return NULL;
	while (end > start && end[-1] == ' ')
		end--;
	return end > start ? utf8_repair(arena, start, end - start) : NULL;
}

char *copy_until(struct arena *arena, const char *text, const char *stops)
{
	text = skip_spaces(text);
	return text ? copy_span(arena, text, text + strcspn(text, stops)) : NULL;
}

const char *closing_parenthesis(const char *open)
{
	for (size_t depth = 0; *open; open++)
		if (!(depth += (*open == '(') - (*open == ')')))
			return open;
	return NULL;
}
