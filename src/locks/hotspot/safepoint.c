/* Safepoints, which stop the whole JVM. Its tables say nothing of them, so this needs libjvm's symbols. */
#include "locks/hotspot/safepoint.h"

#include "base/text.h"
#include "hotspot/functions.h"
#include "locks/decoders.h"
#include "locks/describe.h"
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
	       !stack_find_native(thread, vm_functions_blocking_for_safepoint);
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

static const struct safepoint *current_safepoint(struct wait_context *context)
{
	struct safepoint *safepoint;
	if (RECALL(context, "safepoint", 0, safepoint))
		return safepoint;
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
	safepoint->vm_thread = snapshot_find_vm_thread(context->snapshot);
	safepoint->cause = find_cause(context->snapshot, safepoint);
	return safepoint;
}

bool decode_safepoint(struct wait_context *context, struct snapshot_thread *thread)
{
	const struct safepoint *safepoint = current_safepoint(context);
	if (safepoint->state == SAFEPOINT_NONE || thread == safepoint->cause)
		return false;
	/* One that gets one of the VM's own locks, such as the heap's, must then wait for the safepoint. */
	bool queues =
		thread->model.role == ROLE_JAVA && stack_find_native(thread, vm_functions_taking_own_lock);
	bool gathers = thread == safepoint->vm_thread && safepoint->state == SAFEPOINT_GATHERING;
	if (!gathers && !queues && !stack_find_native(thread, vm_functions_blocking_for_safepoint) &&
	    !stack_find_native(thread, vm_functions_awaiting_operation))
		return false;

	thread->wait = (struct wait){.kind = WAIT_SAFEPOINT, .object = safepoint->operation};
	thread->lock_epoch = UINT64_C(1) << 32 | safepoint->counter;
	wait_set_owner(&thread->wait, safepoint->cause);
	if (!safepoint->cause)
		wait_doubt_owner(thread, "no thread is seen to hold it up");
	return true;
}
