#include "report/page.h"

#include "base/utf8.h"

#define PROSE_WIDTH 100

/* The main blocks of double-width characters; wcwidth would depend on the locale. */
static bool is_wide(uint32_t c)
{
	return (c >= 0x2e80 && c < 0xa4d0) || (c >= 0xac00 && c < 0xd7a4) || (c >= 0xff01 && c < 0xff61) ||
	       (c >= 0x1f300 && c < 0x1fb00) || (c >= 0x20000 && c < 0x40000);
}

size_t character_width(uint32_t c)
{
	if (!unicode_is_unprintable(c))
		return 1 + is_wide(c);
	if (c == '\n' || c == '\t')
		return strlen("\\n");
	return strlen(c < 0x100 ? "\\x00" : "\\u0000");
}

size_t text_width(const char *text)
{
	size_t width = 0;
	for (; *text >= ' ' && *text < 0x7f; text++)
		width++;
	for (const char *end = text + strlen(text); text < end;) {
		uint32_t c = (uint8_t)*text;
		text += c < 0x80 ? 1 : utf8_decode(text, end - text, &c);
		width += character_width(c);
	}
	return width;
}

static void put_on_terminal(struct page *page, enum style style, const char *text)
{
	static const char *const codes[] = {
		[STYLE_STRONG] = "1",     [STYLE_FAINT] = "2",   [STYLE_GRAVE] = "1;31",
		[STYLE_CAUTION] = "1;33", [STYLE_GOOD] = "1;32", [STYLE_LOCK] = "36",
	};
	bool coloured = page->outline.options->colour && style != STYLE_PLAIN && *text;
	if (coloured)
		fprintf(page->out, "\033[%sm", codes[style]);
	fputs_printable(text, page->out);
	if (coloured)
		fputs("\033[0m", page->out);
}

void page_put(struct page *page, enum style style, const char *text)
{
	if (page->ink)
		page->ink->put(page->ink, style, text);
	else
		put_on_terminal(page, style, text);
	page->column += text_width(text);
}

void page_pad(struct page *page, size_t column)
{
	column = MAX(column, page->column + 1);
	if (page->ink)
		page->ink->pad(page->ink, column - page->column);
	else
		fprintf(page->out, "%*s", (int)(column - page->column), "");
	page->column = column;
}

void page_end_line(struct page *page)
{
	if (page->ink)
		page->ink->end_line(page->ink);
	else
		fputc('\n', page->out);
	page->column = 0;
}

void page_wrap(struct page *page, enum style style, const char *text)
{
	size_t indent = page->column, room = PROSE_WIDTH - MIN(indent, PROSE_WIDTH / 2);
	while (strnlen(text, room + 1) > room) {
		const char *space = memrchr(text, ' ', room + 1) ?: strchr(text, ' ');
		if (!space)
			break;
		page_put(page, style, arena_strndup(&page->outline.arena, text, space - text));
		page_end_line(page);
		page_pad(page, indent);
		text = space + 1;
	}
	page_put(page, style, text);
	page_end_line(page);
}
