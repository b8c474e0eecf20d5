#include "postmortem/lines.h"

#include <ctype.h>

#include "base/encoding.h"
#include "base/text.h"
#include "postmortem/scan.h"
#include "postmortem/unwrap/unwrap.h"

#define BRACKETED_MAX 80
/* No logger writes more, and the sample is scanned anew for every line. */
#define PREFIX_MAX 512

char *text_decode(const char *bytes, size_t size, size_t *ret_size)
{
	enum encoding encoding = encoding_guess(bytes, size);
	_cleanup_(freep) char *converted =
		encoding == ENCODING_UTF8 ? NULL : utf16_decode(bytes, size, encoding);
	if (converted) {
		bytes = converted;
		size = strlen(converted);
	}

	/* Files that were joined have marks in the middle too. */
	const size_t mark_size = strlen(BYTE_ORDER_MARK);
	char *text = xcalloc(size + 1, 1), *out = text;
	for (size_t i = 0; i < size; i++)
		if (size - i >= mark_size && memcmp(bytes + i, BYTE_ORDER_MARK, mark_size) == 0)
			i += mark_size - 1;
		else
			*out++ = bytes[i] ?: ' ';
	*ret_size = text_unwrap(text, out - text);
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

/* Spaces inside brackets are padding, as in "[ 9999.5]" and "[INFO ]", or part of a name. */
static size_t word_length(const char *word, size_t limit)
{
	size_t length = 0;
	for (; length < limit && word[length] && word[length] != ' '; length++) {
		if (word[length] != '[' && word[length] != '(')
			continue;
		const char *open = word + length;
		const char *close = memchr(open, *open == '[' ? ']' : ')',
		                           strnlen(open, MIN(limit - length, BRACKETED_MAX)));
		if (close)
			length = close - word;
	}
	return length;
}

/* For a word that the message follows without a space, as "hs_err.log:12:". NULL if the line has no such. */
static const char *skip_joined_word(const char *word, const char *end, const char *line)
{
	while (word < end) {
		if (!same_class(*word, *line))
			return NULL;
		bool in_run = isalnum((unsigned char)*word);
		word++;
		line++;
		while (in_run && word < end && isalnum((unsigned char)*word))
			word++;
		while (in_run && isalnum((unsigned char)*line))
			line++;
	}
	return line;
}

/* Times, levels and process ids vary, so words are compared by their first and last characters only. */
const char *skip_prefix(const struct line_prefix *prefix, const char *line)
{
	if (prefix->length > PREFIX_MAX)
		return line;
	if (strncmp(line, prefix->sample, prefix->length) == 0)
		return skip_spaces(line + prefix->length);

	const char *rest = line, *end = prefix->sample + prefix->length;
	for (const char *word = prefix->sample; word < end;) {
		size_t expected = word_length(word, end - word), found = word_length(rest, SIZE_MAX);
		if (word + expected == end && *end && *end != ' ')
			return skip_spaces(skip_joined_word(word, end, rest)) ?: line;
		if (!expected || !found || !same_class(word[0], rest[0]) ||
		    !same_class(word[expected - 1], rest[found - 1]))
			return line;
		word = skip_spaces(word + expected);
		rest = skip_spaces(rest + found);
	}
	return rest;
}
