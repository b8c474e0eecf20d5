/* A thread that needs a class whose static initialiser another thread runs. */
#include "base/text.h"
#include "locks/decoders.h"
#include "locks/describe.h"

/* Whether any reference among the fields of the class's java.lang.Class object is to that lock. Which field
 * has it differs in every version, and most are hidden from Java. */
static bool class_has_lock(struct vm *vm, uint64_t klass, uint64_t lock)
{
	uint64_t mirror = heap_root(vm, klass, "Klass::_java_mirror");
	uint64_t size = vm_int(vm, object_class(vm, mirror), "Klass::_layout_helper") & 0x3f8;
	for (uint64_t at = 8; at < size; at += vm->references.used ? 4 : 8)
		if (heap_reference_at(vm, mirror + at) == lock)
			return true;
	return false;
}

/* Some updates of JDK 21 wait on a native monitor. Fixed: its pointer comes just before _init_thread. */
static bool class_has_futex(struct vm *vm, uint64_t klass, uint64_t futex)
{
	const uint64_t monitor_size = 128;
	return futex - memory_u64(vm->recent, klass + vm_entry(vm, "InstanceKlass::_init_thread") - 8) <
	       monitor_size;
}

static const struct address_vector *initialising_classes(struct wait_context *context,
                                                         const struct java_thread *any_thread)
{
	struct vm *vm = context->snapshot->vm;
	struct address_vector *kept;
	if (RECALL(context, "initialising classes", 0, kept))
		return kept;
	_cleanup_(vector_done) struct address_vector classes = {0};
	classes_being_initialised(vm, object_class(vm, java_thread_object(vm, any_thread)), &classes);
	ARENA_KEEP(&context->arena, *kept, classes);
	return kept;
}

bool decode_class_init(struct wait_context *context, struct snapshot_thread *thread)
{
	struct vm *vm = context->snapshot->vm;
	const struct java_thread *java = &thread->java;
	if (vm->lost[LOSS_CLASS_INIT] || java->vm_state != VM_THREAD_BLOCKED ||
	    java->status & (JAVA_IN_OBJECT_WAIT | JAVA_PARKED | JAVA_SLEEPING))
		return false;
	uint64_t lock = java->waiting_monitor ? monitor_object(vm, java->waiting_monitor) : 0;
	bool native_lock = vm_has(vm, "InstanceKlass::being_linked") && thread->model.role == ROLE_JAVA &&
	                   !java->pending_monitor;
	if (lock ? !streq(object_describe(vm, lock), "[I") : !native_lock)
		return false;

	const struct address_vector *classes = initialising_classes(context, java);
	FOREACH (klass, *classes) {
		if (lock ? !class_has_lock(vm, *klass, lock)
		         : !class_has_futex(vm, *klass, thread->syscall.arguments[0]))
			continue;
		thread->wait = (struct wait){
			.kind = WAIT_CLASS_INIT, .object = class_name(vm, *klass), .address = *klass};
		thread->lock_identity = *klass;
		wait_set_owner(&thread->wait,
		               snapshot_find_java(context->snapshot,
		                                  vm_current(vm, *klass, "InstanceKlass::_init_thread")));
		return true;
	}
	return false;
}
