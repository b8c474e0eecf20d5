/* Single and double quotes, as they group the words of a command line. */
#pragma once

#include "base/macros.h"

/* Call for each character in turn. `open` holds the quote that is yet to be closed, or 0. Returns whether the
 * character opens or closes one, and so is no part of a word. */
static inline bool follow_quotes(char *open, char c)
{
	if (*open && c == *open) {
		*open = 0;
		return true;
	}
	if (!*open && (c == '"' || c == '\'')) {
		*open = c;
		return true;
	}
	return false;
}
