#include "hotspot/threads.h"

#include <inttypes.h>

#include "base/text.h"
#include "hotspot/fields.h"

#define THREADS_MAX (256 * KIB)
#define THREADS_AT_ONCE 64
/* A larger number is some other field. */
#define CRITICAL_DEPTH_MAX 1024

static uint64_t address_of_tid(struct vm *vm, uint64_t address)
{
	uint64_t os_thread = vm_current(vm, address, "Thread::_osthread|JavaThread::_osthread");
	return os_thread + vm_entry(vm, "OSThread::_thread_id");
}

pid_t vm_thread_tid(struct vm *vm, uint64_t address)
{
	return memory_i32(vm->recent, address_of_tid(vm, address));
}

pid_t vm_operations_tid(struct vm *vm)
{
	return vm_thread_tid(vm, memory_u64(vm->recent, vm_variable(vm, "_ZN8VMThread10_vm_threadE")));
}

size_t java_thread_record_size(const struct vm *vm)
{
	return vm_entry(vm, "JavaThread");
}

static uint64_t own_slot(struct vm *vm, uint64_t address)
{
	return heap_root_slot(vm, address, "JavaThread::_threadObj");
}

static uint64_t current_slot(struct vm *vm, uint64_t address)
{
	return vm_has(vm, "JavaThread::_vthread") ? heap_root_slot(vm, address, "JavaThread::_vthread") : 0;
}

/* A thread that was listed while it attached had no slots yet. */
uint64_t java_thread_own_object(struct vm *vm, const struct java_thread *java)
{
	return heap_handle(vm, java->own_slot ?: own_slot(vm, java->address));
}

enum virtual_service java_thread_virtual_service(struct vm *vm, const struct java_thread *java)
{
	uint64_t object = java_thread_own_object(vm, java);
	if (object_is(vm, object, "jdk.internal.misc.CarrierThread"))
		return SERVICE_CARRIER;
	bool unblocks = object_is(vm, object, "jdk.internal.misc.InnocuousThread") &&
	                streq(thread_object_name(vm, object), "VirtualThread-unblocker");
	return unblocks ? SERVICE_UNBLOCKER : SERVICE_NONE;
}

static void add_thread(struct vm *vm, uint64_t address, struct java_thread_vector *threads)
{
	uint64_t stack_end = vm_current(vm, address, "JavaThread::_stack_base|Thread::_stack_base");
	uint64_t stack_size = vm_current(vm, address, "JavaThread::_stack_size|Thread::_stack_size");
	VECTOR_ADD(threads,
	           (struct java_thread){address, vm_thread_tid(vm, address), stack_end - stack_size,
	                                stack_end, own_slot(vm, address), current_slot(vm, address)});
}

static void add_threads(struct vm *vm, const uint64_t *addresses, size_t count,
                        struct java_thread_vector *threads)
{
	struct memory_cache *recent = &vm->modules->target->recent;
	memory_cache_forget(recent);
	memory_cache_prefetch(recent, addresses, count, MIN(java_thread_record_size(vm), MEMORY_PAGE));
	uint64_t tids[THREADS_AT_ONCE];
	for (size_t i = 0; i < count; i++)
		tids[i] = address_of_tid(vm, addresses[i]);
	memory_cache_prefetch(recent, tids, count, sizeof(pid_t));
	for (size_t i = 0; i < count; i++)
		add_thread(vm, addresses[i], threads);
}

static int follow_linked_list(struct vm *vm, struct java_thread_vector *threads)
{
	_cleanup_(map_done) struct map seen = {0};
	uint64_t address = vm_current(vm, 0, "Threads::_thread_list");
	for (; address && !map_get(&seen, address) && threads->count < THREADS_MAX;
	     address = vm_current(vm, address, "JavaThread::_next")) {
		map_put(&seen, address, vm);
		add_thread(vm, address, threads);
	}
	return address ? -EBADMSG : 0;
}

/* The JVM replaces its array whenever a thread starts or ends, so a copy counts only if it has not. */
static int copy_array(struct vm *vm, struct java_thread_vector *threads)
{
	struct memory *memory = vm->modules->target->memory;
	uint64_t current = vm_entry(vm, "ThreadsSMRSupport::_java_thread_list"),
		 list = memory_u64(memory, current);
	size_t count = memory_u32(memory, list + vm_entry(vm, "ThreadsList::_length"));
	if (count > THREADS_MAX)
		return -EBADMSG;

	_cleanup_(freep) uint64_t *addresses = xcalloc(count, sizeof(*addresses));
	uint64_t items = memory_u64(memory, list + vm_entry(vm, "ThreadsList::_threads"));
	if ((count && memory_read(memory, items, addresses, count * sizeof(*addresses)) < 0) ||
	    memory_u64(memory, current) != list)
		return -EBADMSG;
	for (size_t i = 0; i < count; i += THREADS_AT_ONCE)
		add_threads(vm, addresses + i, MIN(count - i, THREADS_AT_ONCE), threads);
	return 0;
}

int java_threads_list(struct vm *vm, struct java_thread_vector *threads)
{
	int r = -EBADMSG;
	for (int attempt = 0; attempt < 10 && r < 0; attempt++) {
		threads->count = 0;
		memory_cache_forget(&vm->modules->target->recent);
		r = vm_has(vm, "ThreadsSMRSupport::_java_thread_list") ? copy_array(vm, threads)
		                                                       : follow_linked_list(vm, threads);
	}
	return r;
}

struct java_anchor java_anchor_read(struct vm *vm, struct memory *memory, uint64_t address)
{
	return (struct java_anchor){
		.sp = memory_u64(memory, address + vm_entry(vm, "JavaFrameAnchor::_last_Java_sp")),
		.fp = memory_u64(memory, address + vm_entry(vm, "JavaFrameAnchor::_last_Java_fp")),
		.pc = memory_u64(memory, address + vm_entry(vm, "JavaFrameAnchor::_last_Java_pc")),
	};
}

struct java_anchor java_thread_anchor_now(struct vm *vm, const struct java_thread *java)
{
	return java_anchor_read(vm, vm->modules->target->memory,
	                        java->address + vm_entry(vm, "JavaThread::_anchor"));
}

/* Since virtual threads came, some of a Thread's fields are in a holder object. */
static uint64_t thread_number(struct vm *vm, uint64_t object, const char *field, size_t size)
{
	uint64_t holder = object_reference(vm, object, THREAD_CLASS, "holder");
	return holder ? object_number(vm, holder, "java.lang.Thread$FieldHolder", field, size)
	              : object_number(vm, object, THREAD_CLASS, field, size);
}

uint32_t thread_object_status(struct vm *vm, uint64_t object)
{
	return thread_number(vm, object, "threadStatus", 4);
}

uint64_t thread_object_record(struct vm *vm, uint64_t object)
{
	return object_number(vm, object, THREAD_CLASS, "eetop", 8);
}

bool thread_object_has_ended(struct vm *vm, uint64_t object)
{
	const uint32_t virtual_terminated = 99;
	if (object_is(vm, object, VIRTUAL_THREAD_CLASS))
		return object_number(vm, object, VIRTUAL_THREAD_CLASS, "state", 4) == virtual_terminated;
	return thread_object_status(vm, object) == JAVA_TERMINATED;
}

uint64_t thread_object_carrier(struct vm *vm, uint64_t object)
{
	return object_is(vm, object, VIRTUAL_THREAD_CLASS)
	               ? object_reference(vm, object, VIRTUAL_THREAD_CLASS, "carrierThread")
	               : object;
}

/* Since virtual threads came, it is in a holder object, or else in a continuation. */
uint64_t thread_object_task(struct vm *vm, uint64_t object)
{
	uint64_t holder = object_reference(vm, object, THREAD_CLASS, "holder");
	if (holder)
		return field_object(vm, holder, "task");
	return object_reference(vm, object, THREAD_CLASS, "target")
	               ?: field_object(vm, object_reference(vm, object, VIRTUAL_THREAD_CLASS, "cont"),
	                               "target");
}

uint64_t thread_object_blocker(struct vm *vm, uint64_t object)
{
	return object_reference(vm, object, THREAD_CLASS, "parkBlocker");
}

const char *thread_object_name(struct vm *vm, uint64_t object)
{
	const char *name = object_text(vm, object_reference(vm, object, THREAD_CLASS, "name"));
	if (!name || *name || !object_is(vm, object, VIRTUAL_THREAD_CLASS))
		return name;
	return arena_printf(&vm->report->arena, "virtual thread #%" PRIu64,
	                    object_number(vm, object, THREAD_CLASS, "tid", 8));
}

static uint64_t mounted_virtual_thread(struct vm *vm, const struct java_thread *java)
{
	uint64_t slot = java->current_slot ?: current_slot(vm, java->address);
	uint64_t object = slot ? heap_handle(vm, slot) : 0;
	return object_field(vm, object, VIRTUAL_THREAD_CLASS, "carrierThread") ? object : 0;
}

uint64_t java_thread_object(struct vm *vm, const struct java_thread *java)
{
	return mounted_virtual_thread(vm, java) ?: java_thread_own_object(vm, java);
}

const char *java_status_name(uint32_t status)
{
	bool timed = status & JAVA_TIMED;
	if (status & JAVA_BLOCKED)
		return "BLOCKED (on object monitor)";
	if (status & JAVA_SLEEPING)
		return "TIMED_WAITING (sleeping)";
	if (status & JAVA_IN_OBJECT_WAIT)
		return timed ? "TIMED_WAITING (on object monitor)" : "WAITING (on object monitor)";
	if (status & JAVA_PARKED)
		return timed ? "TIMED_WAITING (parking)" : "WAITING (parking)";
	if (status & JAVA_RUNNABLE)
		return "RUNNABLE";
	return status & JAVA_TERMINATED ? "TERMINATED" : NULL;
}

/* Fixed: it is placed by a neighbour where the tables do not list it. */
static uint64_t continuation_offset(const struct vm *vm)
{
	return vm_has(vm, "JavaThread::_cont_entry")
	               ? vm_entry(vm, "JavaThread::_cont_entry")
	               : vm_entry(vm, "JavaThread::_is_method_handle_return") + 32;
}

static void read_record(struct vm *vm, struct memory *record, struct java_thread *java)
{
	uint64_t at = java->address;
	java->vm_state = memory_u32(record, at + vm_entry(vm, "JavaThread::_thread_state"));
	java->anchor = java_anchor_read(vm, record, at + vm_entry(vm, "JavaThread::_anchor"));
	java->pending_monitor = memory_u64(
		record,
		at + vm_entry(vm, "JavaThread::_current_pending_monitor|Thread::_current_pending_monitor"));
	java->waiting_monitor = memory_u64(
		record,
		at + vm_entry(vm, "JavaThread::_current_waiting_monitor|Thread::_current_waiting_monitor"));

	uint32_t depth = memory_u32(record, at + vm_critical_depth_offset(&vm->tables, vm->major));
	java->critical_depth = depth <= CRITICAL_DEPTH_MAX ? (int)depth : 0;
	java->continuation = memory_u64(record, at + continuation_offset(vm));
}

/* The object points back at the thread, unless it is being moved or the thread is coming or going. */
static uint64_t checked_own_object(struct vm *vm, const struct java_thread *java)
{
	uint64_t object = java_thread_own_object(vm, java);
	return thread_object_record(vm, object) == java->address ? object : 0;
}

void java_thread_read(struct vm *vm, struct memory *record, struct java_thread *java, struct thread *thread)
{
	read_record(vm, record, java);

	uint64_t object = checked_own_object(vm, java);
	/* A collection may have come between the reads of two pages. */
	if (!object) {
		memory_cache_forget(&vm->modules->target->recent);
		object = checked_own_object(vm, java);
	}
	java->status = thread_object_status(vm, object);
	thread->java_state = java_status_name(java->status);
	thread->name = thread_object_name(vm, object) ?: thread->name;
	thread->virtual_thread = thread_object_name(vm, mounted_virtual_thread(vm, java));
	thread->java_id = object_number(vm, object, THREAD_CLASS, "tid", 8);
	thread->priority = (int)thread_number(vm, object, "priority", 4);
	thread->daemon = thread_number(vm, object, "daemon", 1);
}
