#pragma once

#include "arch/syscalls.h"
#include "stack/snapshot.h"

/* The call that the thread is in, even once a stop has turned it into restart_syscall. */
const struct syscall_traits *wait_system_call(const struct snapshot_thread *thread);
