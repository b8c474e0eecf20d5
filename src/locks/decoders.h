/* A decoder returns true if the thread waits for its kind of thing, and has then filled in thread->wait. */
#pragma once

#include "locks/waits.h"

typedef bool wait_decoder(struct wait_context *context, struct snapshot_thread *thread);

wait_decoder decode_safepoint, decode_handshake, decode_jni_critical, decode_class_init, decode_monitor,
	decode_park, decode_sleep, decode_spin, decode_futex, decode_file_lock, decode_kernel_sleep,
	decode_system_call;

void wait_set_owner(struct wait *wait, const struct snapshot_thread *owner);

/* The owner is the thread of a java.lang.Thread object, which may be virtual or have ended. */
void wait_set_java_owner(struct wait_context *context, struct wait *wait, uint64_t thread_object);

/* The owner is a process, which is looked up for its name. */
void wait_set_process_owner(struct wait_context *context, struct wait *wait, pid_t pid);

/* Names the wait after the variable at its address, if that has a symbol. */
void wait_name_variable(struct wait_context *context, struct wait *wait);

/* The call that the thread is in, even once a stop has turned it into restart_syscall. */
long wait_system_call(const struct snapshot_thread *thread);

/* A path or a peer for one of the thread's descriptors, in the report's arena. */
const char *wait_describe_descriptor(struct wait_context *context, const struct snapshot_thread *thread,
                                     int fd);

/* Whether it runs Java or VM code, and so must stop itself when the JVM asks. */
bool holds_up_safepoint(struct vm *vm, const struct snapshot_thread *thread);

/* The Java object that an ObjectMonitor belongs to. */
uint64_t monitor_object(struct vm *vm, uint64_t monitor);
