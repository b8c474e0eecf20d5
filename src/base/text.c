#include "base/text.h"

#include <ctype.h>

bool streq(const char *a, const char *b)
{
	return a && b && strcmp(a, b) == 0;
}

bool same_text(const char *a, const char *b)
{
	return a == b || streq(a, b);
}

const char *starts_with(const char *text, const char *prefix)
{
	if (!text)
		return NULL;
	/* Each frame is held against many names, most of which differ before strncmp could get going. */
	for (; *prefix; prefix++, text++)
		if (*text != *prefix)
			return NULL;
	return text;
}

bool ends_with(const char *text, const char *suffix)
{
	return text && strlen(text) >= strlen(suffix) && streq(text + strlen(text) - strlen(suffix), suffix);
}

bool contains(const char *text, const char *part)
{
	return text && strstr(text, part);
}

bool equals_any(const char *text, const char *const *choices)
{
	while (*choices && !streq(text, *choices))
		choices++;
	return *choices;
}

bool starts_with_any(const char *text, const char *const *prefixes)
{
	while (*prefixes && !starts_with(text, *prefixes))
		prefixes++;
	return *prefixes;
}

bool contains_any(const char *text, const char *const *parts)
{
	while (*parts && !contains(text, *parts))
		parts++;
	return *parts;
}

static const char *after_character(const char *text)
{
	for (text++; (*text & 0xc0) == 0x80;)
		text++;
	return text;
}

/* Not fnmatch, to which a character is a byte unless the locale says otherwise. */
bool glob_matches(const char *pattern, const char *text)
{
	if (!text)
		return false;
	const char *after_star = NULL, *star_reach = NULL;
	while (*text) {
		if (*pattern == '*') {
			after_star = ++pattern;
			star_reach = text;
		} else if (*pattern == '?' || *pattern == *text) {
			text = *pattern++ == '?' ? after_character(text) : text + 1;
		} else if (after_star) {
			pattern = after_star;
			text = star_reach = after_character(star_reach);
		} else {
			return false;
		}
	}
	return !pattern[strspn(pattern, "*")];
}

const char *path_basename(const char *path)
{
	const char *slash = path ? strrchr(path, '/') : NULL;
	return slash ? slash + 1 : path;
}

int parse_u64(const char *text, int base, uint64_t *ret)
{
	if (!text || !isxdigit((unsigned char)*text))
		return -EINVAL;
	char *end;
	errno = 0;
	uint64_t value = strtoull(text, &end, base);
	if (*end)
		return -EINVAL;
	if (errno)
		return -ERANGE;
	*ret = value;
	return 0;
}

int parse_pid(const char *text, pid_t *ret)
{
	uint64_t value;
	int r = parse_u64(text, 10, &value);
	if (r < 0)
		return r;
	if (value == 0 || value > INT32_MAX)
		return -ERANGE;
	*ret = (pid_t)value;
	return 0;
}

size_t text_length_within(const char *text, size_t limit)
{
	size_t length = strnlen(text, limit);
	while (length && (text[length] & 0xc0) == 0x80)
		length--;
	return length;
}

void copy_text(char *buffer, size_t size, const char *text)
{
	text = text ?: "";
	size_t length = text_length_within(text, size - 1);
	memcpy(buffer, text, length);
	buffer[length] = '\0';
}

const char *text_clip(struct arena *arena, const char *text, size_t limit)
{
	if (strnlen(text, limit + 1) <= limit)
		return text;
	limit = text_length_within(text, limit);
	return arena_printf(arena, "%.*s...", (int)limit, text);
}

const char *text_join(struct arena *arena, const char *first, const char *separator, const char *second)
{
	if (!first || !second)
		return first ?: second;
	return arena_printf(arena, "%s%s%s", first, separator, second);
}

const char *text_count(struct arena *arena, size_t count, const char *noun)
{
	return arena_printf(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}
