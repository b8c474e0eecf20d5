#include "base/encoding.h"

#include "base/alloc.h"
#include "base/utf8.h"

#define GUESS_SAMPLE_SIZE 512

enum encoding encoding_by_mark(const char *bytes, size_t size)
{
	if (size >= 2 && memcmp(bytes, "\xff\xfe", 2) == 0)
		return ENCODING_UTF16_LE;
	if (size >= 2 && memcmp(bytes, "\xfe\xff", 2) == 0)
		return ENCODING_UTF16_BE;
	return ENCODING_UTF8;
}

enum encoding encoding_guess(const char *bytes, size_t size)
{
	enum encoding marked = encoding_by_mark(bytes, size);
	if (marked != ENCODING_UTF8)
		return marked;

	/* The high byte of an ASCII character is zero, so the zeros are all first or all second in a pair. */
	size_t zeros[2] = {0}, sample = MIN(size, GUESS_SAMPLE_SIZE);
	for (size_t i = 0; i < sample; i++)
		zeros[i % 2] += !bytes[i];
	if (zeros[0] > sample / 4 && !zeros[1])
		return ENCODING_UTF16_BE;
	if (zeros[1] > sample / 4 && !zeros[0])
		return ENCODING_UTF16_LE;
	return ENCODING_UTF8;
}

/* Converted as a Java string is, since a file that was cut or edited may also hold any units at all. */
char *utf16_decode(const char *text, size_t size, enum encoding encoding)
{
	const uint8_t *bytes = (const uint8_t *)text;
	size_t count = size / sizeof(uint16_t);
	_cleanup_(arena_done) struct arena arena = {0};
	uint16_t *units = arena_alloc(&arena, count, sizeof(*units));
	size_t high = encoding == ENCODING_UTF16_LE ? 1 : 0, low = 1 - high;
	for (size_t i = 0; i < count; i++)
		units[i] = bytes[2 * i + high] << 8 | bytes[2 * i + low];
	return xstrdup(utf8_from_utf16(&arena, units, count));
}
