/* Web pages, and text that was escaped for one. Plain text is full of <init>, <0x...> and C++ templates, so
 * tags go only where the text shows that it is markup, and only those that HTML has. */
#include <ctype.h>

#include "base/text.h"
#include "base/utf8.h"
#include "postmortem/unwrap/wrappings.h"

#define TAG_NAME_MAX 32
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-:"
#define LAST_CHARACTER 0x10ffff

enum tag_role {
	TAG_NONE,
	TAG_INLINE,
	TAG_CELL,
	TAG_LINE_BREAK,
	TAG_HIDING, /* what it encloses is not shown */
};

struct tag {
	enum tag_role role;
	char name[TAG_NAME_MAX];
	bool closes;
	const char *end;
};

static enum tag_role role_of(const char *name)
{
	if (equals_any(name, STRINGS("br", "p", "div", "pre", "tr", "li", "ul", "ol", "table", "hr", "h1",
	                             "h2", "h3", "h4", "h5", "h6", "blockquote", "html", "head", "title",
	                             "body", "textarea", "details", "summary", "section", "article")))
		return TAG_LINE_BREAK;
	if (equals_any(name, STRINGS("td", "th")))
		return TAG_CELL;
	if (equals_any(name, STRINGS("script", "style")))
		return TAG_HIDING;
	if (equals_any(name, STRINGS("span", "a", "b", "i", "u", "em", "strong", "code", "tt", "font", "wbr",
	                             "tbody", "thead", "small", "mark", "samp", "o:p")))
		return TAG_INLINE;
	return TAG_NONE;
}

static struct tag scan_tag(const char *at)
{
	struct tag tag = {.closes = at[1] == '/'};
	const char *name = at + 1 + tag.closes;
	if (!isalpha((unsigned char)*name))
		return tag;
	size_t length = strspn(name, NAME_CHARACTERS);
	const char *rest = name + length, *end = rest + strcspn(rest, "<>");
	if (length >= TAG_NAME_MAX || *end != '>' || !strchr(" \t\r\n/>", *rest))
		return tag;
	for (size_t i = 0; i < length; i++)
		tag.name[i] = (char)tolower((unsigned char)name[i]);
	tag.end = end + 1;
	tag.role = role_of(tag.name);
	if (!tag.role && (tag.closes || memmem(rest, end - rest, "=\"", 2)))
		tag.role = TAG_INLINE;
	return tag;
}

/* "&quot;", "&#34;" or "&#x22;". Returns what follows, or NULL. */
static const char *scan_entity(const char *at, uint32_t *ret)
{
	static const struct {
		const char *name;
		uint32_t character;
	} entities[] = {
		{"&lt;", '<'},   {"&gt;", '>'},   {"&quot;", '"'}, {"&amp;", '&'},  {"&apos;", '\''},
		{"&nbsp;", ' '}, {"&ensp;", ' '}, {"&emsp;", ' '}, {"&Tab;", '\t'}, {"&NewLine;", '\n'},
	};
	if (at[1] == '#') {
		bool is_hex = at[2] == 'x' || at[2] == 'X';
		const char *digits = at + 2 + is_hex;
		if (!isxdigit((unsigned char)*digits))
			return NULL;
		char *end;
		unsigned long character = strtoul(digits, &end, is_hex ? 16 : 10);
		*ret = (uint32_t)character;
		return character && character <= LAST_CHARACTER ? starts_with(end, ";") : NULL;
	}
	for (size_t i = 0; i < ELEMENTS(entities); i++)
		if (starts_with(at, entities[i].name)) {
			*ret = entities[i].character;
			return at + strlen(entities[i].name);
		}
	return NULL;
}

/* Escapers differ in what they escape, but each does so every time. A thread's name may hold an entity. */
static bool is_escaped(const char *text)
{
	static const char special[] = "<>\"& ";
	size_t escaped[sizeof(special)] = {0};
	for (const char *at = text; (at = strchr(at, '&')); at++) {
		uint32_t character;
		const char *which = scan_entity(at, &character) && isascii(character)
		                            ? strchr(special, (int)character)
		                            : NULL;
		if (which)
			escaped[which - special]++;
	}
	for (size_t i = 0; special[i]; i++) {
		/* Most text has no plain "&" to outweigh one "&amp;", and no escaper stops at that. */
		if (special[i] == '&' && strpbrk(text, "<>\""))
			continue;
		size_t plain = 0;
		for (const char *at = text; plain < escaped[i] && (at = strchr(at, special[i])); at++)
			plain += *at != '&' || !scan_entity(at, &(uint32_t){0});
		if (plain < escaped[i])
			return true;
	}
	return false;
}

static bool has_markup(const char *text)
{
	const char *first = text + strspn(text, " \t\r\n");
	if (strncasecmp(first, "<!doctype html", strlen("<!doctype html")) == 0 ||
	    (*first == '<' && scan_tag(first).role == TAG_LINE_BREAK))
		return true;
	/* "<b>" can be a template's argument, but "</b>" and "<br>" cannot. */
	size_t certain = 0, others = 0;
	for (const char *at = text; (at = strchr(at, '<')); at++) {
		struct tag tag = scan_tag(at);
		certain += tag.role && (tag.closes || tag.role == TAG_LINE_BREAK);
		others += !tag.role;
	}
	return certain > others;
}

/* Returns NULL if no markup starts here. Adds what stands for it to *out. */
static const char *skip_markup(const char *at, char **out)
{
	if (starts_with(at, "<!--")) {
		const char *end = strstr(at, "-->");
		return end ? end + strlen("-->") : strchr(at, '\0');
	}
	struct tag tag = scan_tag(at);
	if (!tag.role)
		return NULL;
	if (tag.role == TAG_HIDING && !tag.closes) {
		for (const char *next = tag.end; (next = strchr(next, '<')); next++)
			if (next[1] == '/' && streq(scan_tag(next).name, tag.name))
				return next;
		return strchr(at, '\0');
	}
	if (tag.role == TAG_LINE_BREAK || tag.role == TAG_CELL)
		*(*out)++ = tag.role == TAG_CELL ? ' ' : '\n';
	/* The line break in the source after a <br> is not a second one. */
	if (streq(tag.name, "br"))
		return starts_with(tag.end, "\n") ?: starts_with(tag.end, "\r\n") ?: tag.end;
	return tag.end;
}

size_t unwrap_html(char *text, size_t size)
{
	bool has_tags = has_markup(text);
	if (!has_tags && !is_escaped(text))
		return size;
	char *out = text;
	for (const char *in = text, *next; *in; in = next) {
		uint32_t character;
		if (*in == '&' && (next = scan_entity(in, &character))) {
			out = utf8_encode(out, character);
		} else if (*in != '<' || !has_tags || !(next = skip_markup(in, &out))) {
			*out++ = *in;
			next = in + 1;
		}
	}
	*out = '\0';
	return out - text;
}
