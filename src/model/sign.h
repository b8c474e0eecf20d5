/* Evidence about one thread that lies in no lock. */
#pragma once

#include <stdint.h>

enum sign_kind {
	SIGN_NONE,
	SIGN_ENDLESS_LOOP,
	SIGN_REGEX,
	SIGN_BLOCKED_CHILD,
};

struct sign {
	enum sign_kind kind;
	uint64_t mark;    /* the same in two looks only if nothing has moved between them */
	const char *text; /* a phrase for a summary, in the report's arena */
};
