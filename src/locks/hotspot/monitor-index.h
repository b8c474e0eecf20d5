/* From a monitor's owner field to a thread. By version and locking mode, the field holds a thread, its Java
 * id, an address on its stack, or only a mark that some thread's own list of locks has the object. */
#pragma once

#include "hotspot/heap-guard.h"
#include "locks/context.h"

/* A JVM has this field if its monitors name their owners by Java id. */
#define MONITOR_OWNER_ID "JavaThread::_monitor_owner_id"

/* Values of ObjectMonitor::_owner that name no thread. */
enum {
	MONITOR_UNOWNED,
	MONITOR_ANONYMOUS,
	MONITOR_DEFLATING
};

struct locked_object {
	uint64_t object;
	const struct java_thread *thread;
};

struct monitor_index {
	struct map *by_owner_value, *by_locked_object;
	struct {
		const struct java_thread **items; /* ascending */
		size_t count;
	} by_stack;
	struct {
		struct locked_object *items; /* what the threads' own lists hold */
		size_t count;
	} locked;
	struct heap_guard guard; /* from before those were read */
};

/* Reads every Java thread, once in a look. */
struct monitor_index *monitor_index_of(struct wait_context *context);
/* Reads them again. */
void monitor_index_fill(struct wait_context *context, struct monitor_index *index);

/* NULL if no thread that the JVM lists owns it. */
const struct java_thread *monitor_index_find(const struct monitor_index *index, struct vm *vm,
                                             uint64_t monitor, uint64_t object);
