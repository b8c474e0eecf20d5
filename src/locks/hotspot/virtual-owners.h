/* Owners that nothing points to, so that every virtual thread must be searched for them. Each search is made
 * once for a list of virtual threads. What it found is only a hint, which is checked whenever it is used. */
#pragma once

#include "locks/context.h"

typedef bool virtual_thread_test(struct vm *vm, uint64_t thread_object);

/* The tids of the virtual threads that passed the test when it was first asked for, under that topic. */
const struct tid_list *virtual_threads_that(struct snapshot *snapshot, const char *topic,
                                            virtual_thread_test *test);

/* The object of a listed thread as of now, or 0. */
uint64_t virtual_thread_object(const struct snapshot *snapshot, pid_t tid);

/* The virtual thread that `joiner` waits for by parking on that blocker, or 0. */
uint64_t virtual_thread_joined(struct wait_context *context, uint64_t joiner, uint64_t blocker);

/* The unmounted thread that has locked the object without being named in its monitor, or 0. */
pid_t virtual_thread_locking(struct wait_context *context, uint64_t object);
