/* Waits that stop the whole JVM: safepoints, and collections held up by a JNI critical region. The JVM's
 * tables say nothing of either, so both need libjvm's symbols. */
#include "base/text.h"
#include "locks/decoders.h"
#include "stack/query.h"

enum safepoint_state {
	SAFEPOINT_NONE,
	SAFEPOINT_GATHERING,
	SAFEPOINT_REACHED
};

struct safepoint {
	enum safepoint_state state;
	uint32_t counter;
	const char *operation;
	const struct snapshot_thread *vm_thread;
	const struct snapshot_thread *cause; /* whom everyone waits for */
};

#define BLOCKS_FOR_SAFEPOINT "_ZN20SafepointSynchronize5block"

/* The class of the operation, from the name of its virtual table. */
static const char *operation_name(struct wait_context *context)
{
	struct vm *vm = context->snapshot->vm;
	uint64_t operation = memory_u64(vm->recent, vm_variable(vm, "_ZN8VMThread17_cur_vm_operationE"));
	const char *table =
		starts_with(modules_symbol_at(vm->modules, memory_u64(vm->recent, operation)).name, "_ZTV");
	return table ? demangle(&vm->report->arena, table + strspn(table, "0123456789")) : NULL;
}

bool holds_up_safepoint(struct vm *vm, const struct snapshot_thread *thread)
{
	uint32_t state =
		memory_u32(vm->recent, thread->java.address + vm_entry(vm, "JavaThread::_thread_state"));
	return thread->java.address && state >= VM_THREAD_IN_VM && state < VM_THREAD_BLOCKED &&
	       !stack_find_native(thread, STRINGS(BLOCKS_FOR_SAFEPOINT));
}

static const struct snapshot_thread *find_cause(const struct snapshot *snapshot,
                                                const struct safepoint *safepoint)
{
	if (safepoint->state == SAFEPOINT_REACHED && safepoint->vm_thread)
		return safepoint->vm_thread;
	/* On its way out the JVM ends the VM thread, and stays at a safepoint for good. */
	FOREACH (thread, snapshot->threads)
		if (safepoint->state == SAFEPOINT_REACHED ? stack_is_exiting(*thread)
		                                          : holds_up_safepoint(snapshot->vm, *thread))
			return *thread;
	return NULL;
}

struct snapshot_thread *waits_vm_thread(const struct snapshot *snapshot)
{
	struct vm *vm = snapshot->vm;
	return snapshot_find(
		snapshot,
		vm_thread_tid(vm, memory_u64(vm->recent, vm_variable(vm, "_ZN8VMThread10_vm_threadE"))));
}

static const struct safepoint *current_safepoint(struct wait_context *context)
{
	if (context->safepoint)
		return context->safepoint;
	struct safepoint *safepoint = context->safepoint = ARENA_NEW(&context->arena, struct safepoint);
	struct vm *vm = context->snapshot->vm;
	uint64_t state = vm_variable(vm, "_ZN20SafepointSynchronize6_stateE");
	if (!state)
		report_warn_partial(
			vm->report,
			"libjvm has no symbol table: safepoints and JNI critical regions were not "
			"checked. Install the JDK's debug symbols");

	safepoint->state = memory_u32(vm->recent, state);
	if (safepoint->state == SAFEPOINT_NONE)
		return safepoint;
	safepoint->counter =
		memory_u32(vm->recent, vm_variable(vm, "_ZN20SafepointSynchronize18_safepoint_counterE"));
	safepoint->operation = operation_name(context);
	safepoint->vm_thread = waits_vm_thread(context->snapshot);
	safepoint->cause = find_cause(context->snapshot, safepoint);
	return safepoint;
}

bool decode_safepoint(struct wait_context *context, struct snapshot_thread *thread)
{
	const struct safepoint *safepoint = current_safepoint(context);
	if (safepoint->state == SAFEPOINT_NONE || thread == safepoint->cause)
		return false;
	/* A thread that gets one of the VM's own locks, such as the heap's, must then wait for the safepoint.
	 */
	bool queues = thread->model.role == ROLE_JAVA &&
	              stack_find_native(thread, STRINGS("_ZN5Mutex4lock", "_ZN5Mutex14lock_contended",
	                                                "_ZN7Monitor4lock", "_ZN7Monitor5ILock"));
	bool gathers = thread == safepoint->vm_thread && safepoint->state == SAFEPOINT_GATHERING;
	if (!gathers && !queues &&
	    !stack_find_native(thread, STRINGS(BLOCKS_FOR_SAFEPOINT, "_ZN8VMThread7execute",
	                                       "_ZN8VMThread19wait_until_executed")))
		return false;

	thread->wait = (struct wait){.kind = WAIT_SAFEPOINT, .object = safepoint->operation};
	thread->lock_epoch = UINT64_C(1) << 32 | safepoint->counter;
	wait_set_owner(&thread->wait, safepoint->cause);
	return true;
}

static bool waits_for_critical_regions(struct vm *vm, const struct snapshot_thread *thread)
{
	if (stack_find_native(thread,
	                      STRINGS("_ZN8GCLocker17stall_until_clear", "_ZN9GC_locker17stall_until_clear",
	                              "_ZN8GCLocker5block", "_ZN8GCLocker8jni_lock", "_ZN9GC_locker8jni_lock",
	                              "_ZN8GCLocker10enter_slow", "_ZN12ZJNICritical5block",
	                              "_ZN12ZJNICritical11enter_inner")))
		return true;
	/* Under ZGC an allocation stalls for any collection, so the collector must be known to be held up. */
	return vm->zgc &&
	       stack_find_native(thread,
	                         STRINGS("_ZN14ZPageAllocator16alloc_page_stall",
	                                 "_ZN14XPageAllocator16alloc_page_stall", "_ZN12ZDriverMajor7collect",
	                                 "_ZN7ZDriver7collect", "_ZN7XDriver7collect")) &&
	       (memory_u8(vm->recent, vm_variable(vm, "_ZN8GCLocker9_needs_gcE")) ||
	        (int64_t)memory_u64(vm->recent, vm_variable(vm, "_ZN12ZJNICritical6_countE")) < 0);
}

bool decode_jni_critical(struct wait_context *context, struct snapshot_thread *thread)
{
	if (!waits_for_critical_regions(context->snapshot->vm, thread))
		return false;

	/* All of the holders must leave. One that is blocked is the likeliest not to. */
	const struct snapshot_thread *holder = NULL;
	FOREACH (other, context->snapshot->threads)
		if ((*other)->java.critical_depth > 0 && *other != thread &&
		    (!holder || (holder->state == 'R' && (*other)->state != 'R')))
			holder = *other;
	thread->wait = (struct wait){.kind = WAIT_JNI_CRITICAL};
	wait_set_owner(&thread->wait, holder);
	return true;
}
