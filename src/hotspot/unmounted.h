/* What the heap says of a virtual thread that has no carrier. */
#pragma once

#include "hotspot/chunks.h"

/* Where java.lang.VirtualThread is, and its numbers for states, which differ between updates of one JDK. */
struct virtual_thread_class {
	uint64_t klass;
	int32_t parked, timed_parked, blocked, waiting, timed_waiting, terminated, suspended; /* or -1 */
};

/* Returns false if the JVM has never made a virtual thread. */
bool virtual_thread_class_read(struct vm *vm, uint64_t any_thread, struct virtual_thread_class *ret);

struct unmounted {
	uint64_t object;
	uint32_t status; /* enum java_status. It is JAVA_RUNNABLE from the moment that it is told to wake */
	bool suspended;
	uint64_t blocker; /* it keeps this until it runs again */
	uint64_t monitor; /* that it enters, or waits on */
	struct stack_chunk chunk;
};

/* Returns false if the thread is mounted or has ended. */
bool unmounted_read(struct vm *vm, const struct virtual_thread_class *class, uint64_t object,
                    struct unmounted *ret);

/* A hash of its state, of the object of any `request` that it has made, and of the bytes of its innermost
 * frames. It also changes when a collector moves an object that those refer to. */
uint64_t unmounted_mark(struct vm *vm, const struct unmounted *thread, uint64_t request);

/* Whether only the JDK's own carriers can run it. */
bool unmounted_has_default_scheduler(struct vm *vm, const struct virtual_thread_class *class,
                                     uint64_t object);

/* Appends the objects whose monitors it took with it into the heap, and that do not name it as their owner.
 */
void unmounted_locked_objects(struct vm *vm, uint64_t object, struct address_vector *locked);
