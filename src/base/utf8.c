#include "base/utf8.h"

#include "base/alloc.h"

static bool is_surrogate(uint32_t unit)
{
	return unit >= 0xd800 && unit < 0xe000;
}

/* 0 unless the two are a high and a low surrogate. */
static uint32_t join_surrogates(uint32_t high, uint32_t low)
{
	if (high < 0xd800 || high >= 0xdc00 || low < 0xdc00 || low >= 0xe000)
		return 0;
	return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
}

/* 0 for a byte that can only continue one. */
static size_t sequence_size(uint8_t first)
{
	if (first < 0x80)
		return 1;
	if (first < 0xc0)
		return 0;
	if (first < 0xe0)
		return 2;
	return first < 0xf0 ? 3 : 4;
}

/* One well-formed sequence, surrogates allowed; 0 if there is none. */
static size_t decode_sequence(const uint8_t *bytes, size_t length, uint32_t *ret)
{
	static const uint32_t smallest[] = {0, 1, 0x80, 0x800, 0x10000};
	size_t size = sequence_size(bytes[0]);
	if (size == 0 || size > length || bytes[0] > 0xf4)
		return 0;
	uint32_t character = size == 1 ? bytes[0] : bytes[0] & (0x7f >> size);
	for (size_t i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		character = character << 6 | (bytes[i] & 0x3f);
	}
	*ret = character;
	return character >= smallest[size] && character <= 0x10ffff ? size : 0;
}

size_t utf8_decode(const char *bytes, size_t length, uint32_t *ret)
{
	const uint8_t *at = (const uint8_t *)bytes;
	uint32_t first = 0, second = 0;
	size_t size = decode_sequence(at, length, &first);
	*ret = size && !is_surrogate(first) ? first : UTF8_REPLACEMENT;
	if (size && is_surrogate(first) && length > size &&
	    decode_sequence(at + size, length - size, &second) && join_surrogates(first, second)) {
		*ret = join_surrogates(first, second);
		return 2 * size;
	}
	return size ?: 1;
}

char *utf8_encode(char *out, uint32_t character)
{
	if (character == 0 || is_surrogate(character))
		character = UTF8_REPLACEMENT;
	if (character < 0x80) {
		*out++ = (char)character;
		return out;
	}
	int following = 1 + (character >= 0x800) + (character >= 0x10000);
	*out++ = (char)(0xff80 >> following | character >> 6 * following);
	while (following--)
		*out++ = (char)(0x80 | (character >> 6 * following & 0x3f));
	return out;
}

char *utf8_repair(struct arena *arena, const char *bytes, size_t length)
{
	size_t ascii = 0;
	while (ascii < length && (signed char)bytes[ascii] > 0)
		ascii++;
	if (ascii == length)
		return arena_strndup(arena, length ? bytes : "", length);

	_cleanup_(freep) char *text = xcalloc(length + 1, 3);
	char *out = text;
	uint32_t character;
	for (size_t at = 0; at < length; out = utf8_encode(out, character))
		at += utf8_decode(bytes + at, length - at, &character);
	return arena_strndup(arena, text, out - text);
}

char *utf8_repair_string(struct arena *arena, const char *text)
{
	return text ? utf8_repair(arena, text, strlen(text)) : NULL;
}

char *utf8_from_latin1(struct arena *arena, const uint8_t *bytes, size_t count)
{
	char *text = arena_alloc(arena, count + 1, 3), *out = text;
	for (size_t i = 0; i < count; i++)
		out = utf8_encode(out, bytes[i]);
	return text;
}

char *utf8_from_utf16(struct arena *arena, const uint16_t *units, size_t count)
{
	char *text = arena_alloc(arena, count + 1, 3), *out = text;
	for (size_t i = 0; i < count; i++) {
		uint32_t joined = i + 1 < count ? join_surrogates(units[i], units[i + 1]) : 0;
		out = utf8_encode(out, joined ?: units[i]);
		i += joined != 0;
	}
	return text;
}

/* Unicode's Bidi_Control, and the deprecated controls of mirroring and shaping that follow it. */
static bool is_direction_control(uint32_t c)
{
	return c == 0x061c || c == 0x200e || c == 0x200f || (c >= 0x202a && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x206f);
}

bool unicode_is_unprintable(uint32_t c)
{
	bool control = c < 0x20 || (c >= 0x7f && c < 0xa0);
	bool line_separator = c == 0x2028 || c == 0x2029;
	bool non_character = (c >= 0xfdd0 && c <= 0xfdef) || (c & 0xfffe) == 0xfffe;
	return control || line_separator || non_character || is_direction_control(c);
}

void fputs_printable(const char *text, FILE *out)
{
	for (const char *end = text + strlen(text); text < end;) {
		const char *plain = text;
		while (*text >= ' ' && *text < 0x7f)
			text++;
		fwrite(plain, 1, text - plain, out);
		if (text == end)
			break;

		uint32_t c;
		char encoded[4];
		text += utf8_decode(text, end - text, &c);
		if (c == '\n' || c == '\t')
			fputs(c == '\n' ? "\\n" : "\\t", out);
		else if (unicode_is_unprintable(c))
			fprintf(out, c < 0x100 ? "\\x%02x" : "\\u%04x", c);
		else
			fwrite(encoded, 1, utf8_encode(encoded, c) - encoded, out);
	}
}

char *printable(const char *text)
{
	char *result = NULL;
	size_t size;
	FILE *out = open_memstream(&result, &size);
	if (!out)
		out_of_memory();
	fputs_printable(text, out);
	if (fclose(out) != 0)
		out_of_memory();
	return result;
}
