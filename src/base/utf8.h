/* Turns a target's bytes into valid UTF-8, and valid UTF-8 into something safe to print. */
#pragma once

#include "base/arena.h"

#define UTF8_REPLACEMENT 0xfffd
#define UTF8_REPLACEMENT_TEXT "\xef\xbf\xbd"

/* Decodes one character from length > 0 bytes, and returns how many it took. Java's encoded surrogate pairs
 * are joined; NUL and whatever is invalid become UTF8_REPLACEMENT. */
size_t utf8_decode(const char *bytes, size_t length, uint32_t *ret);
/* Writes up to four bytes, and returns their end. NUL and surrogates become UTF8_REPLACEMENT. */
char *utf8_encode(char *out, uint32_t character);

/* Valid UTF-8 from any bytes. Control characters stay: each output format escapes them its own way. */
char *utf8_repair(struct arena *arena, const char *bytes, size_t length);
/* The same for a string; NULL gives NULL. */
char *utf8_repair_string(struct arena *arena, const char *text);
char *utf8_from_latin1(struct arena *arena, const uint8_t *bytes, size_t count);
char *utf8_from_utf16(struct arena *arena, const uint16_t *units, size_t count);

/* Controls, line separators, direction controls and non-characters: what could drive a terminal, forge a
 * line, or make journalctl show a field as a blob. */
bool unicode_is_unprintable(uint32_t character);

/* Writes any bytes as one harmless line, with the unprintable as \n, \t, \x1b or \u202e. */
void fputs_printable(const char *text, FILE *out);
/* The same into a new string, which the caller frees. */
char *printable(const char *text);
