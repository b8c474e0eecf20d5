/* Which C library the target has. */
#pragma once

#include "locks/libc.h"
#include "native/main-libc.h"

/* The C library that a module belongs to, or NULL. */
const struct libc *libc_of(const struct module *module);

/* The one that the thread's innermost frame is in, or NULL. */
const struct libc *libc_slept_in(struct wait_context *context, const struct snapshot_thread *thread);

/* For a thread that is not seen to sleep in one. A glibc that is linked in looks like the program's own code.
 */
void libc_decode_unplaced_futex(struct futex_wait *futex);

/* "glibc 2.36", "musl" or NULL. The report is told if its locks cannot be read. */
const char *libc_identify(struct modules *modules);

/* The tid in the C library's record of a thread, at or around that address. Not positive if it has none. */
pid_t libc_thread_tid(struct modules *modules, struct module *libc, uint64_t pthread);
pid_t libc_thread_tid_around(struct modules *modules, struct module *libc, uint64_t field);
/* The same by the register that the CPU keeps for thread-local storage. */
pid_t libc_thread_tid_at_pointer(struct modules *modules, struct module *libc, uint64_t thread_pointer);

/* Returns false unless the thread waits on a condition variable of its C library whose mutex is found. */
bool libc_condvar_mutex(struct wait_context *context, const struct snapshot_thread *thread,
                        struct companion_mutex *ret);

/* Gives an abort its reason, if the C library has kept one: a failed assert, or a damaged heap. `crash` may
 * be NULL. */
void libc_explain_abort(struct snapshot *snapshot, const struct snapshot_thread *thread, struct crash *crash);
