#include "postmortem/lines.h"

#include <ctype.h>

#include "base/text.h"
#include "base/utf8.h"
#include "postmortem/scan.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

/* Which byte of each pair is the high one, or -1 if this is not UTF-16. */
static int utf16_high_byte(const uint8_t *bytes, size_t size)
{
	if (size >= 2 && bytes[0] + bytes[1] == 0xff + 0xfe)
		return bytes[0] == 0xff;
	size_t zeros[2] = {0}, sample = MIN(size, 512);
	for (size_t i = 0; i < sample; i++)
		zeros[i % 2] += !bytes[i];
	for (int high = 0; high < 2; high++)
		if (zeros[high] > sample / 4 && !zeros[!high])
			return high;
	return -1;
}

static char *from_utf16(const uint8_t *bytes, size_t count, int high)
{
	_cleanup_(arena_done) struct arena arena = {0};
	uint16_t *units = arena_alloc(&arena, count, sizeof(*units));
	for (size_t i = 0; i < count; i++)
		units[i] = bytes[2 * i + high] << 8 | bytes[2 * i + !high];
	return xstrdup(utf8_from_utf16(&arena, units, count));
}

char *text_decode(const char *bytes, size_t size, size_t *ret_size)
{
	int high = utf16_high_byte((const uint8_t *)bytes, size);
	_cleanup_(freep) char *converted =
		high < 0 ? NULL : from_utf16((const uint8_t *)bytes, size / 2, high);
	if (converted) {
		bytes = converted;
		size = strlen(converted);
	}

	/* Files that were joined have marks in the middle too. */
	char *text = xcalloc(size + 1, 1), *out = text;
	for (size_t i = 0; i < size; i++)
		if (size - i >= 3 && memcmp(bytes + i, BYTE_ORDER_MARK, 3) == 0)
			i += 2;
		else
			*out++ = bytes[i] ?: ' ';
	*ret_size = out - text;
	return text;
}

static const char *clean_line(char *line)
{
	char *out = line;
	for (const char *in = line; *in && out < line + LINE_LENGTH_MAX;) {
		if (in[0] == '\033' && in[1] == '[') {
			size_t length = 2 + strspn(in + 2, "0123456789;");
			if (in[length] == 'm' || in[length] == 'K') {
				in += length + 1;
				continue;
			}
		}
		bool no_break = in[0] == NO_BREAK_SPACE[0] && in[1] == NO_BREAK_SPACE[1];
		*out++ = no_break || *in == '\t' ? ' ' : *in;
		in += 1 + no_break;
	}
	while (out > line && out[-1] == ' ')
		out--;
	*out = '\0';
	return line + strspn(line, " >");
}

int text_split(char *text, size_t size, struct lines *lines)
{
	for (char *rest = text; rest && rest < text + size;) {
		const char *line = clean_line(strsep(&rest, "\r\n"));
		if (*line)
			VECTOR_ADD(lines, line);
		if (lines->count > LINE_COUNT_MAX)
			return -E2BIG;
	}
	return 0;
}

static bool same_class(char a, char b)
{
	return a == b || (isalnum((unsigned char)a) && isalnum((unsigned char)b));
}

/* Times, levels and process ids vary, so words are compared by their first and last characters only. */
const char *skip_prefix(const struct line_prefix *prefix, const char *line)
{
	if (strncmp(line, prefix->sample, prefix->length) == 0)
		return skip_spaces(line + prefix->length);

	const char *rest = line;
	for (const char *word = prefix->sample; word < prefix->sample + prefix->length;) {
		size_t expected = strcspn(word, " "), found = strcspn(rest, " ");
		if (!expected || !found || !same_class(word[0], rest[0]) ||
		    !same_class(word[expected - 1], rest[found - 1]))
			return line;
		word = skip_spaces(word + expected);
		rest = skip_spaces(rest + found);
	}
	return rest;
}
