#include "config/syntax.h"

#include <ctype.h>

#include "base/alloc.h"
#include "base/encoding.h"
#include "base/text.h"

#define SPACES " \t\f\v"

char *trim_spaces(char *text)
{
	size_t length = strlen(text);
	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, SPACES);
}

/* Lines copied from a web page or a chat bring these along. */
static void replace_no_break_spaces(char *text)
{
	char *out = text;
	for (const char *in = text; *in;) {
		const char *after = starts_with(in, NO_BREAK_SPACE);
		*out++ = after ? ' ' : *in;
		in = after ?: in + 1;
	}
	*out = '\0';
}

int line_reader_start(struct line_reader *ret, const char *bytes, size_t size)
{
	*ret = (struct line_reader){0};
	enum encoding encoding = encoding_by_mark(bytes, size);
	if (encoding != ENCODING_UTF8)
		ret->text = utf16_decode(bytes, size, encoding);
	else if (memchr(bytes, '\0', size))
		return -EINVAL;
	else
		ret->text = memcpy(xcalloc(size + 1, 1), bytes, size);
	replace_no_break_spaces(ret->text);
	ret->rest = ret->text;
	return 0;
}

void line_reader_done(struct line_reader *reader)
{
	free(reader->text);
}

static char *skip_byte_order_mark(char *text)
{
	return starts_with(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text;
}

static char *take_line(struct line_reader *reader)
{
	char *line = reader->rest, *end = line + strcspn(line, "\r\n");
	if (!*end)
		reader->rest = NULL;
	else if (starts_with(end, "\r\n"))
		reader->rest = end + 2;
	else
		reader->rest = end + 1;
	*end = '\0';
	reader->lines_read++;
	/* Files that were joined have a byte order mark in the middle. */
	return trim_spaces(skip_byte_order_mark(line));
}

static bool is_comment(const char *line)
{
	return *line == '#' || *line == ';';
}

/* A backslash at the end of a line stands for a space, and joins it with the next. */
static void join_continued(struct line_reader *reader, char *line)
{
	for (char *end = line + strlen(line); reader->rest && end > line && end[-1] == '\\';) {
		const char *more = take_line(reader);
		if (is_comment(more))
			continue;
		size_t length = strlen(more);
		end[-1] = ' ';
		memmove(end, more, length + 1);
		end += length;
	}
}

char *line_reader_next(struct line_reader *reader, unsigned *ret_number)
{
	while (reader->rest) {
		char *line = take_line(reader);
		if (!*line || is_comment(line))
			continue;
		*ret_number = reader->lines_read;
		join_continued(reader, line);
		return line;
	}
	return NULL;
}

char *split_header(char *line)
{
	char *end = strchr(line, ']');
	if (!end)
		return NULL;
	*end = '\0';
	const char *after = trim_spaces(end + 1);
	return !*after || is_comment(after) ? trim_spaces(line + 1) : NULL;
}

bool split_assignment(char *line, char **ret_key, char **ret_value)
{
	/* An indented byte order mark, or a backslash alone on the line before, may stand before the key. */
	char *key = skip_byte_order_mark(line);
	key += strspn(key, SPACES);
	char *separator = strpbrk(key, "=:");
	if (!separator || is_comment(key) || *key == '[')
		return false;
	*separator = '\0';
	*ret_key = trim_spaces(key);
	*ret_value = trim_spaces(separator + 1);
	return true;
}
