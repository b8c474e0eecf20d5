#include "analysis/chance.h"

#include <ctype.h>

#include "base/text.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"
#define UUID_SHAPE "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
/* More than a port, a version or a place in a pool has. */
#define TOKEN_LENGTH_MIN 6

static bool starts_with_uuid(const char *text)
{
	for (const char *shape = UUID_SHAPE; *shape; shape++, text++)
		if (*shape == '-' ? *text != '-' : !isxdigit((unsigned char)*text))
			return false;
	return true;
}

/* Only a whole word counts, and only one with a digit: "facade" is hex too. */
static size_t hex_word_length(const char *word)
{
	size_t prefix = starts_with(word, "0x") ? 2 : 0;
	size_t length = prefix + strspn(word + prefix, HEX_DIGITS);
	if (length < TOKEN_LENGTH_MIN || isalnum((unsigned char)word[length]) ||
	    strcspn(word, DIGITS) >= length)
		return 0;
	return length;
}

size_t chance_token_length(const char *name, const char *at)
{
	if (starts_with_uuid(at))
		return strlen(UUID_SHAPE);
	bool starts_word = at == name || !isalnum((unsigned char)at[-1]);
	size_t hex_word = starts_word ? hex_word_length(at) : 0;
	if (hex_word)
		return hex_word;
	size_t digits = strspn(at, DIGITS);
	return digits >= TOKEN_LENGTH_MIN ? digits : 0;
}
