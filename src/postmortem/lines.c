#include "postmortem/lines.h"

#include <ctype.h>

#include "base/encoding.h"
#include "base/text.h"
#include "postmortem/scan.h"
#include "postmortem/unwrap/unwrap.h"

#define BRACKETED_MAX 80
/* No logger writes more, and the sample is scanned anew for every line. */
#define PREFIX_MAX 512

static void replace_zeros(char *bytes, size_t size)
{
	for (char *at = bytes; (at = memchr(at, '\0', bytes + size - at));)
		*at = ' ';
}

/* Files that were joined have marks in the middle too. Returns the new size. */
static size_t drop_byte_order_marks(char *text, size_t size)
{
	char *out = strstr(text, BYTE_ORDER_MARK);
	if (!out)
		return size;
	for (const char *in = out, *rest; *in;)
		if ((rest = starts_with(in, BYTE_ORDER_MARK)))
			in = rest;
		else
			*out++ = *in++;
	*out = '\0';
	return out - text;
}

void text_decode_in_place(char **text, size_t *size)
{
	enum encoding encoding = encoding_guess(*text, *size);
	if (encoding != ENCODING_UTF8) {
		char *converted = utf16_decode(*text, *size, encoding);
		free(TAKE(*text, converted));
		*size = strlen(converted);
	}
	replace_zeros(*text, *size);
	*size = text_unwrap(*text, drop_byte_order_marks(*text, *size));
}

char *text_decode(const char *bytes, size_t size, size_t *ret_size)
{
	char *text = xcalloc(size + 1, 1);
	if (size)
		memcpy(text, bytes, size);
	*ret_size = size;
	text_decode_in_place(&text, ret_size);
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

/* Ends the line that `rest` points to, and moves `rest` to the next, or to NULL. */
static const char *take_line(char **rest)
{
	/* Nearly every line is clean but for its indentation. */
	char *start = *rest;
	while (*start == ' ' || *start == '\t')
		start++;
	char *end = start + strcspn(start, "\r\n\t\033" NO_BREAK_SPACE);
	if ((*end != '\n' && *end != '\r') || (size_t)(end - *rest) > LINE_LENGTH_MAX || *start == '>')
		return clean_line(strsep(rest, "\r\n"));
	*rest = end + 1;
	while (end > start && end[-1] == ' ')
		end--;
	*end = '\0';
	return start;
}

int text_split(char *text, size_t size, struct lines *lines)
{
	for (char *rest = text; rest && rest < text + size;) {
		const char *line = take_line(&rest);
		if (*line)
			VECTOR_ADD(lines, line);
		if (lines->count > LINE_COUNT_MAX)
			return -E2BIG;
	}
	return 0;
}

bool line_is_java_frame(const char *line)
{
	return line[0] == 'a' && line[1] == 't' && line[2] == ' ' && line[strlen(line) - 1] == ')';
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
