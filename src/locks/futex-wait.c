#include "locks/futex-wait.h"

#include "base/text.h"

bool futex_is_in(const struct futex_wait *futex, const char *const *parts)
{
	for (const char *const *entry = futex->entries; *entry; entry++)
		if (contains_any(*entry, parts))
			return true;
	return false;
}
