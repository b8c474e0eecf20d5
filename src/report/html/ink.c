#include "report/html/ink.h"

#include "report/html/markup.h"

static struct html_ink *begin_line(struct ink *ink)
{
	struct html_ink *html = (struct html_ink *)ink;
	if (!TAKE(html->in_line, true))
		html_write(html->out, "<%s>", html->line_tag);
	return html;
}

static void change_style(struct html_ink *html, enum style style)
{
	static const char *const classes[] = {
		[STYLE_PLAIN] = "plain", [STYLE_STRONG] = "strong",   [STYLE_FAINT] = "faint",
		[STYLE_GRAVE] = "grave", [STYLE_CAUTION] = "caution", [STYLE_GOOD] = "good",
		[STYLE_LOCK] = "lock",
	};
	if (style == html->current)
		return;
	if (html->current != html->base)
		fputs("</span>", html->out);
	if (style != html->base)
		html_write(html->out, "<span class=\"%s\">", classes[style]);
	html->current = style;
}

static void put(struct ink *ink, enum style style, const char *text)
{
	if (!*text)
		return;
	struct html_ink *html = begin_line(ink);
	change_style(html, style);
	html_text(html->out, text);
}

static void pad(struct ink *ink, size_t columns)
{
	fprintf(begin_line(ink)->out, "%*s", (int)columns, "");
}

/* The newline keeps a search from matching across two lines. */
static void end_line(struct ink *ink)
{
	struct html_ink *html = begin_line(ink);
	fputc('\n', html->out);
	change_style(html, html->base);
	html_write(html->out, "</%s>", html->line_tag);
	html->in_line = false;
}

struct html_ink html_ink(FILE *out, const char *line_tag, enum style base)
{
	return (struct html_ink){{put, pad, end_line}, out, line_tag, .base = base, .current = base};
}
