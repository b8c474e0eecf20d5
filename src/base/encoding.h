/* Text files as editors and shells save them: in UTF-8 or UTF-16, with or without a byte order mark. */
#pragma once

#include "base/macros.h"

/* As they are written in UTF-8. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

enum encoding {
	ENCODING_UTF8, /* or anything else that is not UTF-16 */
	ENCODING_UTF16_LE,
	ENCODING_UTF16_BE,
};

/* Takes the bytes for UTF-16 only if they begin with its byte order mark. */
enum encoding encoding_by_mark(const char *bytes, size_t size);
/* Also knows UTF-16 without a mark, if most of the text is ASCII. */
enum encoding encoding_guess(const char *bytes, size_t size);

/* A new UTF-8 string, which the caller frees. Byte order marks stay. NUL and half of a surrogate pair become
 * U+FFFD, and an odd byte at the end is dropped. */
char *utf16_decode(const char *text, size_t size, enum encoding encoding);
