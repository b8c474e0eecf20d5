#pragma once

#include <signal.h>

#include "base/macros.h"

/* Whether a process or a timer sent the signal, and no fault raised it. The kernel fills in a frame's siginfo
 * only for a handler with SA_SIGINFO. Any other finds old stack contents there, which seldom have a code that
 * exists, no error number, and zeros after the last field. */
static inline bool siginfo_says_sent(const siginfo_t *info)
{
	static const uint8_t zeros[80];
	bool has_code = (info->si_code >= SI_TKILL && info->si_code <= SI_USER) || info->si_code == SI_KERNEL;
	return has_code && !info->si_errno && (info->si_code != SI_USER || info->si_pid > 0) &&
	       memcmp((const uint8_t *)(info + 1) - sizeof(zeros), zeros, sizeof(zeros)) == 0;
}
