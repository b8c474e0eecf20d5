/* What JHANG_SEED and JHANG_LONG mean to a unit test. */
#pragma once

#include "base/text.h"

static inline uint64_t random_seed(void)
{
	uint64_t seed = 1;
	parse_u64(getenv("JHANG_SEED"), 10, &seed);
	return seed;
}

static inline int random_rounds(int usual, int long_form)
{
	return streq(getenv("JHANG_LONG"), "1") ? long_form : usual;
}
