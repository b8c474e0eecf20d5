/* A decoder returns true if the thread waits for its kind of thing, and has then filled in thread->wait.
 * waits.c has the order in which they are asked. */
#pragma once

#include "locks/context.h"

typedef bool wait_decoder(struct wait_context *context, struct snapshot_thread *thread);

wait_decoder decode_spin, decode_futex, decode_file_lock, decode_kernel_sleep, decode_system_call;
/* This one refines a plain wait, as those in libraries/ do. */
wait_decoder refine_hand_made_spin;

/* In hotspot/. These need a JVM. */
wait_decoder decode_safepoint, decode_handshake, decode_jni_critical, decode_class_init, decode_monitor,
	decode_park, decode_sleep, decode_blocked_exit;
/* This one is for unmounted virtual threads. */
wait_decoder decode_poller_wait;
