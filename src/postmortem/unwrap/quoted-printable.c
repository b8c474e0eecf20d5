/* The source of a mail, where "=" is written "=3D" and ends a line that goes on (RFC 2045). */
#include <ctype.h>

#include "base/text.h"
#include "postmortem/unwrap/wrappings.h"

#define PART_HEADER "\nContent-Transfer-Encoding:"
/* Encoders break a line when it nears the limit of 76 characters, some at the last space before. */
#define BROKEN_LINE_MIN 40
#define BROKEN_LINE_MAX 78

static bool is_hex_digit(char c)
{
	return c && strchr("0123456789ABCDEF", c);
}

static bool is_escape(const char *at)
{
	return *at == '=' && is_hex_digit(at[1]) && is_hex_digit(at[2]);
}

static const char *skip_soft_break(const char *at)
{
	return *at == '=' ? starts_with(at, "=\n") ?: starts_with(at, "=\r\n") : NULL;
}

static bool ends_a_full_line(const char *start, const char *at)
{
	size_t reach = MIN(at - start, BROKEN_LINE_MAX);
	const char *newline = memrchr(at - reach, '\n', reach);
	size_t length = newline ? (size_t)(at - newline) : reach;
	return length >= BROKEN_LINE_MIN && length < BROKEN_LINE_MAX;
}

static char unescape(const char *at)
{
	return (char)strtoul((char[]){at[1], at[2], '\0'}, NULL, 16);
}

/* A header proves nothing, since a mail reader shows it above the decoded text. Plain text has "=42" in
 * "id=4250", and no encoder would write a letter that way. */
static bool is_encoded(const char *start, const char *end)
{
	size_t equals_signs = 0, soft_breaks = 0, plain = 0;
	for (const char *at = start; (at = memchr(at, '=', end - at)); at++) {
		if (skip_soft_break(at))
			soft_breaks += ends_a_full_line(start, at);
		else if (starts_with(at, "=3D"))
			equals_signs++;
		else if (!is_escape(at) || isgraph((unsigned char)unescape(at)))
			plain++;
	}
	return (equals_signs || soft_breaks > 1) && equals_signs + soft_breaks > plain;
}

static char *decode(char *out, const char *in, const char *end)
{
	while (in < end) {
		const char *next = skip_soft_break(in);
		if (next) {
			in = next;
		} else if (is_escape(in)) {
			*out++ = unescape(in) ?: ' ';
			in += strlen("=3D");
		} else {
			*out++ = *in++;
		}
	}
	return out;
}

/* Each part of a mail has its own encoding. A part's last headers count as the start of the next. */
static const char *end_of_part(const char *start)
{
	const char *header = strstr(start, PART_HEADER);
	return header ? header + 1 : strchr(start, '\0');
}

size_t unwrap_quoted_printable(char *text, size_t size)
{
	char *out = text;
	for (const char *part = text, *end; part < text + size; part = end) {
		end = end_of_part(part);
		if (is_encoded(part, end)) {
			out = decode(out, part, end);
			continue;
		}
		if (out != part)
			memmove(out, part, end - part);
		out += end - part;
	}
	*out = '\0';
	return out - text;
}
