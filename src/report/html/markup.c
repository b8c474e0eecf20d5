#include "report/html/markup.h"

#include <ctype.h>
#include <stdarg.h>

#include "base/alloc.h"
#include "base/text.h"
#include "base/utf8.h"

static const char *entity_of(char special)
{
	switch (special) {
	case '&':
		return "&amp;";
	case '<':
		return "&lt;";
	case '>':
		return "&gt;";
	default:
		return "&quot;";
	}
}

static bool is_plain_ascii(const char *text)
{
	while (*text >= ' ' && *text < 0x7f)
		text++;
	return !*text;
}

void html_text(FILE *out, const char *text)
{
	_cleanup_(freep) char *escaped = is_plain_ascii(text) ? NULL : printable(text);
	for (const char *at = escaped ?: text; *at;) {
		size_t plain = strcspn(at, "&<>\"");
		fwrite(at, 1, plain, out);
		at += plain;
		if (*at)
			fputs(entity_of(*at++), out);
	}
}

static bool is_option(const char *word)
{
	word += strspn(word, "(\"'");
	return word[0] == '-' && (word[1] == '-' || isalpha((unsigned char)word[1]));
}

void html_prose(FILE *out, const char *text)
{
	_cleanup_(freep) char *words = xstrdup(text);
	for (char *rest = words; rest;) {
		const char *word = strsep(&rest, " ");
		if (is_option(word))
			html_write(out, "<span class=\"option\">%s</span>", word);
		else
			html_text(out, word);
		if (rest)
			fputc(' ', out);
	}
}

/* Returns the rest of the template. */
static const char *write_argument(FILE *out, const char *conversion, va_list *arguments)
{
	const char *rest;
	if ((rest = starts_with(conversion, "%s")))
		html_text(out, va_arg(*arguments, const char *));
	else if ((rest = starts_with(conversion, "%d")))
		fprintf(out, "%d", va_arg(*arguments, int));
	else if ((rest = starts_with(conversion, "%zu")))
		fprintf(out, "%zu", va_arg(*arguments, size_t));
	else if ((rest = starts_with(conversion, "%ju")))
		fprintf(out, "%ju", va_arg(*arguments, uintmax_t));
	else
		abort();
	return rest;
}

void html_write(FILE *out, const char *template, ...)
{
	va_list arguments;
	va_start(arguments, template);
	while (*template) {
		size_t plain = strcspn(template, "%");
		fwrite(template, 1, plain, out);
		template += plain;
		if (*template)
			template = write_argument(out, template, &arguments);
	}
	va_end(arguments);
}
