/* A library's crash handler that never returns. */
#pragma once

#include "scene.h"

#include <signal.h>

static void on_fatal_signal(int signal, siginfo_t *info, void *context)
{
	rest();
}

static inline void install_stuck_handler(int signal)
{
	struct sigaction action = {0};
	action.sa_sigaction = on_fatal_signal;
	action.sa_flags = SA_SIGINFO;
	sigaction(signal, &action, NULL);
}
