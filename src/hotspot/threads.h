/* The JVM's list of Java threads, and what it records of each. */
#pragma once

#include "hotspot/heap.h"

#define THREAD_CLASS "java.lang.Thread"
#define VIRTUAL_THREAD_CLASS "java.lang.VirtualThread"

/* JavaThread::_thread_state. An odd value is a transition from the state before it. */
enum vm_thread_state {
	VM_THREAD_IN_NATIVE = 4,
	VM_THREAD_IN_VM = 6,
	VM_THREAD_IN_JAVA = 8,
	VM_THREAD_BLOCKED = 10,
};

/* Bits of Thread.threadStatus, as JVM TI defines them. */
enum java_status {
	JAVA_TERMINATED = 0x2,
	JAVA_RUNNABLE = 0x4,
	JAVA_TIMED = 0x20,
	JAVA_SLEEPING = 0x40,
	JAVA_IN_OBJECT_WAIT = 0x100,
	JAVA_PARKED = 0x200,
	JAVA_BLOCKED = 0x400,
};

/* As jstack prints it. */
const char *java_status_name(uint32_t status);

/* Where the last Java frame is, while a thread runs other code. */
struct java_anchor {
	uint64_t sp, fp, pc;
};

struct java_thread {
	uint64_t address; /* of its JavaThread; 0 for a thread that has none */
	pid_t tid;        /* in the target's pid namespace */
	uint64_t stack_start, stack_end;
	/* Where the JVM keeps its Thread object, and the one whose code it runs. Neither place ever changes.
	 */
	uint64_t own_slot, current_slot;

	/* Filled in by java_thread_read. */
	enum vm_thread_state vm_state;
	struct java_anchor anchor;
	uint64_t pending_monitor, waiting_monitor;
	uint64_t continuation;
	int critical_depth;
	uint32_t status;
};

VECTOR_TYPE(java_thread_vector, struct java_thread);

/* Replaces the vector's contents. Returns -EBADMSG if the list is damaged, with what could be read. */
int java_threads_list(struct vm *vm, struct java_thread_vector *threads);

/* The tid of any of HotSpot's threads, Java or not. */
pid_t vm_thread_tid(struct vm *vm, uint64_t address);

/* The tid of the thread that runs the JVM's safepoint operations, or 0. */
pid_t vm_operations_tid(struct vm *vm);
#define VM_THREAD_NAME "VM Thread"

/* The size of a JavaThread. */
size_t java_thread_record_size(const struct vm *vm);

/* What a platform thread does for virtual threads. */
enum virtual_service {
	SERVICE_NONE,
	SERVICE_CARRIER,
	SERVICE_UNBLOCKER, /* it makes those ready whose monitor was released */
};
enum virtual_service java_thread_virtual_service(struct vm *vm, const struct java_thread *java);

struct java_anchor java_anchor_read(struct vm *vm, struct memory *memory, uint64_t address);
struct java_anchor java_thread_anchor_now(struct vm *vm, const struct java_thread *java);

/* Reads its state from `record`, a copy made with its stack, and its name and the like from the heap. */
void java_thread_read(struct vm *vm, struct memory *record, struct java_thread *java, struct thread *thread);

/* The Thread object of the platform thread itself. */
uint64_t java_thread_own_object(struct vm *vm, const struct java_thread *java);
/* The Thread object whose code it runs: the mounted virtual thread, if there is one. */
uint64_t java_thread_object(struct vm *vm, const struct java_thread *java);

/* The address of its JavaThread; 0 for one that is virtual or not alive. */
uint64_t thread_object_record(struct vm *vm, uint64_t object);
bool thread_object_has_ended(struct vm *vm, uint64_t object);
uint32_t thread_object_status(struct vm *vm, uint64_t object);
/* The platform thread that runs it, which may be itself; 0 for a virtual thread that is not mounted. */
uint64_t thread_object_carrier(struct vm *vm, uint64_t object);
/* The Runnable that it was given, and the object that it is parked on; or 0. */
uint64_t thread_object_task(struct vm *vm, uint64_t object);
uint64_t thread_object_blocker(struct vm *vm, uint64_t object);
const char *thread_object_name(struct vm *vm, uint64_t object);
